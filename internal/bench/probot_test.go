//go:build bench

package bench_test

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"

	"github.com/stretchr/testify/require"
)

var probotApp = flag.String("probot", "../../.cache/probot/app.mjs", "a copy of probot/app.mjs, beside the node_modules that hold Probot")

// peer is a running server that takes webhooks.
type peer struct {
	url string
	pid int
}

func (w *world) server() peer { return peer{w.heed.URL, w.heed.Pid} }

// probot runs Probot as the world's App, until the test ends.
func (w *world) probot() peer {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(w.t, err)
	addr := free.Addr().(*net.TCPAddr)
	require.NoError(w.t, free.Close())

	cmd := exec.CommandContext(w.t.Context(), "node", *probotApp)
	cmd.Env = append([]string{"NODE_ENV=production", fmt.Sprint("PORT=", addr.Port)}, w.Env...)
	cmd.Stderr = os.Stderr
	require.NoError(w.t, cmd.Start())
	w.t.Cleanup(func() { _ = cmd.Wait() })
	w.await("Probot listens", func() bool {
		conn, err := net.Dial("tcp", addr.String())
		return err == nil && conn.Close() == nil
	})
	return peer{"http://" + addr.String(), cmd.Process.Pid}
}
