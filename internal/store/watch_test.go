package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"heed/internal/protocol"
	"heed/internal/store"
)

func TestAWatcherOnAnyReplicaHearsOfARuling(t *testing.T) {
	f := newFixture(t)
	for i, replica := range f.replicas() {
		key := protocol.Key{Repo: 7, Number: i + 1}
		changes := replica.Watch(t.Context(), key.Repo)
		require.NoError(t, f.Write(t.Context(), func(tx *store.Tx) error {
			return tx.SaveThread(t.Context(), store.Thread{Task: protocol.Task{Key: key}})
		}))
		select {
		case <-changes:
		case <-time.After(patience):
			t.Fatal("no signal")
		}
		_, found, err := replica.Read().Task(t.Context(), key)
		require.NoError(t, err)
		require.True(t, found)
	}
}
