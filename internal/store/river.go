package store

import (
	"context"
	"database/sql"
	"log/slog"

	"github.com/riverqueue/river/riverdriver"
	"github.com/rs/zerolog"
)

// announcer is a River driver that hears of new tickets through a channel.
// River's own listeners poll every 50 ms on SQLite, and on both engines miss an
// insert that closely follows another. Other replicas need not be told: they
// poll for whatever this one has no worker for.
type announcer struct {
	riverdriver.Driver[*sql.Tx]
	lanes chan string
}

// announce has River fetch from a lane now. Call it after the tickets are committed.
func (a announcer) announce(ctx context.Context, l lane) {
	select {
	case a.lanes <- l.name:
	case <-ctx.Done():
	}
}

func (announcer) SupportsListener() bool     { return true }
func (announcer) SupportsListenNotify() bool { return false }

func (a announcer) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return listener(a.lanes)
}

type listener <-chan string

func (l listener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case name := <-l:
		return &riverdriver.Notification{Topic: "river_insert", Payload: `{"queue":"` + name + `"}`}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (listener) Close(context.Context) error            { return nil }
func (listener) Connect(context.Context) error          { return nil }
func (listener) Listen(context.Context, string) error   { return nil }
func (listener) Ping(context.Context) error             { return nil }
func (listener) Schema() string                         { return "" }
func (listener) SetAfterConnectExec(string)             {}
func (listener) Unlisten(context.Context, string) error { return nil }

// riverLog passes on River's warnings and errors, without its progress reports.
func (s *Store) riverLog() *slog.Logger {
	return slog.New(zerolog.NewSlogHandler(s.log.Level(max(s.log.GetLevel(), zerolog.WarnLevel))))
}
