package access

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/singleflight"

	"heed/internal/protocol"
)

const (
	// freshFor is how long an answer stands in for a call.
	freshFor = time.Minute
	// patience bounds a call that several requests may be waiting for.
	patience = 10 * time.Second
)

// subject is a token's hash, and a repository if the answer is about one.
type subject struct {
	token [sha256.Size]byte
	repo  protocol.RepoID
}

// memo keeps a bounded number of recent answers.
type memo[T any] struct {
	clock   clockwork.Clock
	answers *lru.Cache[subject, answer[T]]
	asking  singleflight.Group
}

type answer[T any] struct {
	value T
	at    time.Time
}

func newMemo[T any](size int, clock clockwork.Clock) *memo[T] {
	answers, _ := lru.New[subject, answer[T]](size) // fails only for a size below 1
	return &memo[T]{clock: clock, answers: answers}
}

func (m *memo[T]) get(about subject) (T, bool) {
	known, ok := m.answers.Get(about)
	return known.value, ok && m.clock.Since(known.at) < freshFor
}

func (m *memo[T]) put(about subject, value T) { m.answers.Add(about, answer[T]{value, m.clock.Now()}) }

// ask returns a recent answer, or finds one, once for all who ask meanwhile. Errors are not kept.
func (m *memo[T]) ask(ctx context.Context, about subject, find func(context.Context) (T, error)) (T, error) {
	if value, ok := m.get(about); ok {
		return value, nil
	}
	found, err, _ := m.asking.Do(fmt.Sprint(about), func() (any, error) {
		// The first to ask may hang up before the others do.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		value, err := find(ctx)
		if err == nil {
			m.put(about, value)
		}
		return value, err
	})
	value, _ := found.(T)
	return value, err
}
