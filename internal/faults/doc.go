// Package faults holds only tests: of the real server, on the rig, when GitHub, the
// database or a channel lets it down. Faults that read as one thread are scenarios
// in testdata/scenarios/faults instead.
package faults
