// Package bench measures the real binary on loopback, against the sandbox and beside Probot.
//
// Its files carry the build tag bench, and read Linux's /proc. `make bench` prints the
// targets, and `make bench-wide` the cost of each feature at two sizes. A missed target is
// printed as missed; a run fails only if the work that it times was not done.
package bench
