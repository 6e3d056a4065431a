package sandbox

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"time"
)

const (
	deliveryTimeout = 10 * time.Second
	maxPayload      = 25 << 20
)

type hookMode int

const (
	off hookMode = iota
	sent
	held
)

// A hook is an App's webhook: where it goes, and what has gone.
type hook struct {
	mode     hookMode
	url      string
	handler  http.Handler // takes the place of the network
	pending  []*Delivery
	attempts []attempt
}

// A Delivery is one webhook. Its fields never change.
type Delivery struct {
	GUID, Event, Action string
	Payload             []byte

	app          *App
	installation *Installation
	repo         *Repo
	created      time.Time
	tried        bool
}

// inProcessHook is the address of a hook that is a handler.
const inProcessHook = "https://app.test/webhook"

// DeliverTo sends webhooks in the background, and at once, to a handler. They
// keep the path of the hook's URL, or go to /webhook. After Hold, it only says
// where Send sends them.
func (a *App) DeliverTo(h http.Handler) {
	defer a.g.lock()()
	a.hook.handler = h
	a.hook.turnOn()
}

// DeliverToURL is DeliverTo over the network. Only loopback can be reached.
func (a *App) DeliverToURL(address string) {
	defer a.g.lock()()
	a.hook.url, a.hook.handler = address, nil
	a.hook.turnOn()
}

func (h *hook) turnOn() {
	if h.mode == off {
		h.mode = sent
	}
	if h.url == "" {
		h.url = inProcessHook
	}
}

// Hold keeps webhooks for Pending.
func (a *App) Hold() {
	defer a.g.lock()()
	a.hook.turnOn()
	a.hook.mode = held
}

// Release ends Hold or Mute, and sends what is pending.
func (a *App) Release() {
	defer a.g.lock()()
	a.hook.turnOn()
	pending := a.hook.pending
	a.hook.mode, a.hook.pending = sent, nil
	for _, d := range pending {
		a.dispatch(d)
	}
}

// Mute turns the webhook off: events leave no delivery, not even a failed one.
func (a *App) Mute() {
	defer a.g.lock()()
	a.hook.mode = off
}

// Pending takes the held deliveries, oldest first, for the caller to Send, Drop
// or forget in any order.
func (a *App) Pending() []*Delivery {
	defer a.g.lock()()
	pending := a.hook.pending
	a.hook.pending = nil
	return pending
}

// Flush sends the held deliveries in order, with any that they cause, and
// returns how many there were.
func (a *App) Flush() (count int) {
	for pending := a.Pending(); len(pending) > 0; pending = a.Pending() {
		for _, d := range pending {
			d.Send()
		}
		count += len(pending)
	}
	return count
}

// Settle waits until no delivery is under way in the background.
func (g *GitHub) Settle() {
	defer g.lock()()
	for g.sending > 0 {
		g.idle.Wait()
	}
}

// eventPermissions gives what an App needs in order to hear each event.
var eventPermissions = map[string]permission{
	"issues": {"issues", "read"}, "issue_comment": {"issues", "read"}, "sub_issues": {"issues", "read"},
	"issue_dependencies": {"issues", "read"}, "label": {"metadata", "read"}, "repository": {"metadata", "read"},
	"pull_request": {"pull_requests", "read"}, "push": {"contents", "read"}, "merge_group": {"merge_queues", "read"},
	"member": {"members", "read"}, "membership": {"members", "read"}, "team": {"members", "read"},
	"check_run": {"checks", "write"}, "check_suite": {"checks", "write"},
}

// emit tells every App that may hear of an event. Each calls payload anew.
func (r *Repo) emit(event, action string, sender *account, payload func() obj) {
	for _, app := range r.g.apps {
		if slices.Contains(app.manifest.Events, event) {
			r.emitTo(app, event, action, sender, payload)
		}
	}
}

func (in *Installation) hears(event string) bool {
	return in != nil && in.suspended.IsZero() && eventPermissions[event].grantedBy(in.permissions)
}

// emitTo needs no subscription.
func (r *Repo) emitTo(app *App, event, action string, sender *account, payload func() obj) {
	in := app.covering(r)
	if !in.hears(event) {
		return
	}
	app.enqueue(event, action, in, r, func() obj {
		o := obj{"repository": r.json(), "sender": r.g.userJSON(sender), "installation": obj{"id": in.ID, "node_id": nodeID("II", in.ID)}}
		if r.owner.kind == organization {
			o["organization"] = r.g.orgJSON(r.owner)
		}
		return o.with(payload())
	})
}

func (a *App) enqueue(event, action string, in *Installation, repo *Repo, payload func() obj) {
	if a.hook.mode == off {
		return
	}
	body := encode(payload())
	if action != "" { // GitHub puts it first
		body = slices.Concat([]byte(`{"action":"`+action+`",`), body[1:])
	}
	if len(body) > maxPayload {
		return
	}
	a.g.lastDelivery++
	id := digest([]byte("delivery" + itoa(a.g.lastDelivery)))
	a.dispatch(&Delivery{GUID: id[:8] + "-" + id[8:12] + "-" + id[12:16] + "-" + id[16:20] + "-" + id[20:32],
		Event: event, Action: action, Payload: body, app: a, installation: in, repo: repo, created: a.g.now()})
}

func (a *App) dispatch(d *Delivery) {
	if a.hook.mode == held {
		a.hook.pending = append(a.hook.pending, d)
		return
	}
	g := a.g
	g.sending++
	go func() {
		d.Send()
		defer g.lock()()
		if g.sending--; g.sending == 0 {
			g.idle.Broadcast()
		}
	}()
}

// Header returns the delivery's headers, signatures included.
func (d *Delivery) Header() http.Header {
	sign := func(h func() hash.Hash) string {
		mac := hmac.New(h, []byte(d.app.WebhookSecret))
		mac.Write(d.Payload)
		return hex.EncodeToString(mac.Sum(nil))
	}
	h := http.Header{}
	h.Set("Content-Type", "application/json")
	h.Set("User-Agent", "GitHub-Hookshot/sandbox")
	h.Set("X-GitHub-Event", d.Event)
	h.Set("X-GitHub-Delivery", d.GUID)
	h.Set("X-GitHub-Hook-ID", itoa(d.app.ID))
	h.Set("X-GitHub-Hook-Installation-Target-ID", itoa(d.app.ID))
	h.Set("X-GitHub-Hook-Installation-Target-Type", "integration")
	h.Set("X-Hub-Signature", "sha1="+sign(sha1.New))
	h.Set("X-Hub-Signature-256", "sha256="+sign(sha256.New))
	return h
}

// Send delivers the webhook now, and returns the answer's status, or 0 if there
// was none. Sending it again doubles it.
func (d *Delivery) Send() int {
	g := d.app.g
	unlock := g.lock()
	address, handler, latency := d.app.hook.url, d.app.hook.handler, g.trouble.latency
	unlock()
	ctx, cancel := context.WithTimeout(g.closed, deliveryTimeout)
	defer cancel()
	status := 0
	if pause(ctx, latency) {
		status = d.post(ctx, address, handler)
	}
	if !pause(ctx, latency) {
		status = 0
	}
	d.record(status)
	return status
}

// Drop lists the delivery as failed, without sending it.
func (d *Delivery) Drop() { d.record(0) }

// hookTransport follows no redirect and uses no proxy.
var hookTransport = &http.Transport{MaxIdleConnsPerHost: 100, MaxConnsPerHost: 100, IdleConnTimeout: 5 * time.Second}

func (d *Delivery) post(ctx context.Context, address string, handler http.Handler) int {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(d.Payload))
	if err != nil {
		return 0
	}
	req.Header = d.Header()
	if handler != nil {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, req)
		return w.Code
	}
	if !isLoopback(req.URL) {
		return 0
	}
	resp, err := hookTransport.RoundTrip(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body) // so that the connection is reused
	return resp.StatusCode
}

func isLoopback(u *url.URL) bool {
	return u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
}
