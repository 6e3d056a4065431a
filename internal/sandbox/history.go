package sandbox

import "time"

// A history keeps every version of a value, so that reads can lag behind writes.
type history[T any] []version[T]

type version[T any] struct {
	since time.Time
	value T
}

// A moment is the time whose state a read shows. The zero moment is the present.
type moment time.Time

var present moment

func (m moment) sees(t time.Time) bool { return time.Time(m).IsZero() || !t.After(time.Time(m)) }

func (h *history[T]) set(now time.Time, value T) { *h = append(*h, version[T]{now, value}) }

func (h history[T]) latest() T { return h[len(h)-1].value }

// at returns the value as it was, or false if it did not exist yet.
func (h history[T]) at(m moment) (*T, bool) {
	for i := len(h) - 1; i >= 0; i-- {
		if m.sees(h[i].since) {
			return &h[i].value, true
		}
	}
	return &h[0].value, false
}
