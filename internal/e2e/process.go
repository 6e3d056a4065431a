package e2e

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Process is one `heed serve`.
type Process struct {
	// URL is where it listens, with no slash at the end.
	URL string
	Pid int

	site  *Site
	addr  string
	cmd   *exec.Cmd
	log   transcript
	ended chan struct{}
}

// Start starts a server, with some more settings as NAME=value, and returns once it listens.
func (s *Site) Start(env ...string) *Process {
	s.tb.Helper()
	p := &Process{site: s, cmd: s.command([]string{"serve"}, env), ended: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = &p.log, &p.log
	require.NoError(s.tb, p.cmd.Start())
	p.Pid = p.cmd.Process.Pid
	go func() {
		_ = p.cmd.Wait() // Stop reports how it ended.
		close(p.ended)
	}()
	s.tb.Cleanup(func() {
		p.Kill()
		assert.False(s.tb, strings.Contains(p.Log(), "DATA RACE"), "the race detector found something")
		if s.tb.Failed() {
			s.tb.Logf("log of process %d:\n%s", p.Pid, p.Log())
		}
	})

	listening := regexp.MustCompile(`"addr":"([^"]+)"`)
	require.Eventually(s.tb, func() bool { return p.Ended() || listening.MatchString(p.Log()) }, patience, 2*time.Millisecond)
	require.False(s.tb, p.Ended(), "the server did not start")
	p.addr = listening.FindStringSubmatch(p.Log())[1]
	p.URL = "http://" + p.addr

	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = append(s.running, p)
	return p
}

// Log is all that the process has written.
func (p *Process) Log() string { return p.log.String() }

// Ended reports whether the process is gone.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Kill sends SIGKILL, and waits for the end.
func (p *Process) Kill() { p.end(os.Kill) }

// Stop sends SIGTERM, and returns the exit code: -1 if the process had to be killed.
func (p *Process) Stop() int {
	defer time.AfterFunc(patience, p.Kill).Stop()
	p.end(syscall.SIGTERM)
	return p.cmd.ProcessState.ExitCode()
}

func (p *Process) end(signal os.Signal) {
	_ = p.cmd.Process.Signal(signal) // It may have ended already.
	<-p.ended
}

// Get returns the body at a path.
func (p *Process) Get(path string) string {
	p.site.tb.Helper()
	resp, err := http.Get(p.URL + path)
	require.NoError(p.site.tb, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(p.site.tb, err)
	return string(body)
}

// transcript is output that may be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
