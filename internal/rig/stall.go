package rig

import "context"

// job is one run of a handler. It has a goroutine, so that it can be held up in
// the middle while others go on, and still only one thing ever runs at a time.
type job struct {
	kill context.CancelFunc
	// yield is signalled when the job ends or stalls, and resume when it may go on.
	yield, resume chan struct{}
	ended, ran    bool
	err           error
}

// step runs a due job until it ends or stalls.
func (r *Rig) step(ctx context.Context) (ran bool, err error) {
	ctx, kill := context.WithCancel(ctx)
	j, server := &job{kill: kill, yield: make(chan struct{}), resume: make(chan struct{})}, r.Server
	go func() {
		defer close(j.yield)
		defer kill()
		<-j.resume
		j.ran, j.err = server.Step(ctx, r.Pick)
		j.ended = true
	}()
	return r.run(j)
}

func (r *Rig) run(j *job) (ran bool, err error) {
	r.running = j
	j.resume <- struct{}{}
	<-j.yield
	if r.running = nil; !j.ended {
		r.stalled = append(r.stalled, j)
		return true, nil
	}
	return j.ran, j.err
}

// Stall holds up the job that is running until [Rig.Resume]. Call it from one of the sandbox's hooks.
// If the server stops first, the job is killed where it stands and stores nothing more.
func (r *Rig) Stall() {
	if j := r.running; j != nil {
		j.yield <- struct{}{}
		<-j.resume
	}
}

// Resume lets the stalled jobs go on, in the order in which they stalled.
func (r *Rig) Resume() error {
	for len(r.stalled) > 0 {
		j := r.stalled[0]
		r.stalled = r.stalled[1:]
		if _, err := r.run(j); err != nil {
			return err
		}
	}
	return nil
}

func (r *Rig) killStalled() error {
	for _, j := range r.stalled {
		j.kill()
	}
	return r.Resume()
}
