// Heed enforces the Founder Direction Protocol on GitHub issue threads.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"heed/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a graceful end, and a second one kills.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
