package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/protocol"
	"heed/internal/store"
	"heed/internal/store/storetest"
)

func TestPruneKeepsRecentCommentsAndThoseOnLiveTasks(t *testing.T) {
	const issues, live, recent = 250, 7, 9
	s, ctx, now := storetest.Open(t, storetest.Options(t)), t.Context(), time.Now()
	key := func(number int) protocol.Key { return protocol.Key{Repo: 1, Number: number} }
	require.NoError(t, s.Write(ctx, func(tx *store.Tx) error {
		for number := 1; number <= issues; number++ {
			require.NoError(t, tx.Remark(ctx, 1, key(number), store.Remark{By: protocol.Account{Login: "bob"}, At: now.Add(-time.Hour)}))
		}
		require.NoError(t, tx.Remark(ctx, 1, key(recent), store.Remark{By: protocol.Account{Login: "sam"}, At: now}))
		return tx.SaveThread(ctx, store.Thread{Task: protocol.Task{Key: key(live), State: protocol.InProgress}})
	}))

	require.NoError(t, s.Prune(ctx, now.Add(-time.Minute)))

	kept := map[int]string{}
	for number := 1; number <= issues; number++ {
		remarks, err := s.Read().Remarks(ctx, key(number))
		require.NoError(t, err)
		for _, r := range remarks {
			kept[number] += r.By.Login
		}
	}
	assert.Equal(t, map[int]string{live: "bob", recent: "sam"}, kept)
}
