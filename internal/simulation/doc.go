// Package simulation tests Heed's central promise: whatever happens to deliveries, the
// process or the database, every thread ends as it would have with perfect delivery, or
// more cautiously.
//
// A seed gives a team and a story in the language of package scenario. The story is a row
// of episodes, each a few acts with some faults among them. Two servers play it side by
// side, one with the faults and one without, and are compared whenever they have come to
// rest. HEED_SEEDS says how many seeds to play, and HEED_SEED which is the first.
package simulation
