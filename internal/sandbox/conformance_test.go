//go:build conformance

package sandbox_test

import (
	"testing"

	"heed/internal/sandbox/conformance"
)

func TestTheTourConforms(t *testing.T) {
	w, checker := tour(t), conformance.Load(t)
	checker.Exchanges(t, w.Exchanges())
	checker.Deliveries(t, w.app.Deliveries())
	t.Logf("checked %d exchanges and %d webhooks", len(w.Exchanges()), len(w.app.Deliveries()))
}
