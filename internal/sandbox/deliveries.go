package sandbox

import (
	"net/http"
	"slices"
	"strconv"
	"time"
)

const redeliverableFor = 3 * 24 * time.Hour

// An attempt is one try at a delivery.
type attempt struct {
	*Delivery
	id         int64
	at         time.Time
	status     int
	redelivery bool
}

func (a attempt) succeeded() bool { return a.status/100 == 2 }

func (d *Delivery) record(status int) {
	g, hook := d.app.g, &d.app.hook
	defer g.lock()()
	hook.attempts = append(hook.attempts, attempt{d, int64(len(hook.attempts) + 1), g.now(), status, d.tried})
	d.tried = true
}

// Deliveries returns each webhook that has been sent or dropped, oldest first.
func (a *App) Deliveries() []*Delivery {
	defer a.g.lock()()
	return each(filter(a.hook.attempts, func(x attempt) bool { return !x.redelivery }), func(x attempt) *Delivery { return x.Delivery })
}

// Failed returns those of Deliveries that have never been answered with a 2xx.
func (a *App) Failed() []*Delivery {
	all, arrived := a.Deliveries(), map[*Delivery]bool{}
	defer a.g.lock()()
	for _, x := range a.hook.attempts {
		arrived[x.Delivery] = arrived[x.Delivery] || x.succeeded()
	}
	return filter(all, func(d *Delivery) bool { return !arrived[d] })
}

func (a attempt) json() obj {
	o := obj{"id": a.id, "guid": a.GUID, "delivered_at": stamp(a.at), "redelivery": a.redelivery, "duration": 0.01,
		"status_code": a.status, "status": "Invalid HTTP Response: " + itoa(a.status), "throttled_at": nil,
		"event": a.Event, "action": orNull(a.Action), "installation_id": a.installation.ID, "repository_id": nil}
	if a.repo != nil {
		o["repository_id"] = a.repo.ID
	}
	if a.succeeded() {
		o["status"] = "OK"
	} else if a.status == 0 {
		o["status"] = "failed to connect to host"
	}
	return o
}

func (c *call) getHookConfig() reply {
	if c.auth.app.hook.mode == off {
		return notFound
	}
	return ok(obj{"url": c.auth.app.hook.url, "content_type": "json", "insecure_ssl": "0", "secret": "********"})
}

func (c *call) recent(a attempt) bool { return c.g.now().Sub(a.created) <= redeliverableFor }

// listDeliveries gives the newest first, paged by cursor.
func (c *call) listDeliveries() reply {
	before, err := strconv.ParseInt(c.query.Get("cursor"), 10, 64)
	if c.query.Has("cursor") && err != nil {
		return refuse(400, "Invalid cursor")
	}
	status := c.query.Get("status")
	list := filter(c.auth.app.hook.attempts, func(a attempt) bool {
		return c.recent(a) && (before == 0 || a.id < before) && (status == "" || a.succeeded() == (status == "success"))
	})
	slices.Reverse(list)
	_, size := c.page()
	if len(list) > size {
		c.link("next", "cursor", itoa(list[size-1].id))
	}
	return ok(each(window(list, 0, size), attempt.json))
}

func (c *call) redeliver() reply {
	app := c.auth.app
	a, found := find(app.hook.attempts, func(a attempt) bool { return a.id == c.number("delivery_id") })
	if !found || !c.recent(a) || app.hook.mode == off {
		return notFound
	}
	app.dispatch(a.Delivery)
	return reply{http.StatusAccepted, obj{}}
}
