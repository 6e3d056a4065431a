package web

import (
	"context"
	"net/http"
	"time"
)

const (
	// longestHold bounds how stale an open page's ages and access can be, and is inside proxies' usual patience.
	longestHold = 15 * time.Second
	// rest keeps a burst of rulings that change nothing here from costing a rendering each.
	rest = 500 * time.Millisecond
)

// live answers with Needs you as soon as it differs from the version that the browser has seen,
// or with 204 after a while. The browser then asks again, so access is checked anew each time.
func (s *site) live(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	hold := s.Clock.NewTimer(longestHold)
	defer hold.Stop()
	var rulings <-chan struct{}
	for {
		pages, err := s.visitor(r)
		var p page
		if err == nil {
			if rulings == nil {
				rulings = s.Store.Watch(ctx, pages.IDs()...)
			}
			p, err = s.needs(r, pages)
		}
		if err != nil {
			s.write(w, s.failure(r, err))
			return
		}
		p.Login = pages.Login
		if err := s.fill(&p); err != nil || p.Version != r.FormValue("seen") {
			s.write(w, p)
			return
		}
		rested := time.After(rest)
		select {
		case <-rulings:
			<-rested
			continue
		case <-hold.Chan():
		case <-ctx.Done():
		}
		w.WriteHeader(http.StatusNoContent)
		return
	}
}
