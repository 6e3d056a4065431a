package e2e_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"heed/internal/sandbox"
	"heed/internal/store/storetest"
)

func TestAWrongSettingStopsTheStartAndIsNamed(t *testing.T) {
	w := newTeam(t, storetest.SQLite(t))
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	otherKey := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	taken := strings.TrimPrefix(w.GitHub.URL(), "http://")

	for name, setting := range map[string]string{
		"a key that is no key":      "GITHUB_APP_PRIVATE_KEY=hunter2",
		"another App's key":         "GITHUB_APP_PRIVATE_KEY=" + string(otherKey),
		"another App's id":          "GITHUB_APP_INTEGRATION_ID=987654",
		"a client id for the id":    "GITHUB_APP_INTEGRATION_ID=Iv1.abc",
		"an API with no scheme":     "GITHUB_V3_API_URL=" + taken,
		"an API at the wrong path":  "GITHUB_V3_API_URL=" + w.GitHub.URL() + "/api/v2",
		"a port that is taken":      "HEED_ADDR=" + taken,
		"a file for a folder":       "HEED_DATA_DIR=" + file,
		"another kind of database":  "HEED_DATABASE_URL=mysql://heed:hunter2@" + taken + "/heed",
		"a database that is absent": "HEED_DATABASE_URL=postgres://heed:hunter2@/heed?host=" + t.TempDir(),
		"an interval with no unit":  "HEED_SYNC_INTERVAL=60",
		"a token that is no token":  "HEED_NOTIFY_TELEGRAM_TOKEN=hunter2",
	} {
		t.Run(name, func(t *testing.T) {
			output, code := w.Run([]string{"serve"}, setting)
			name, _, _ := strings.Cut(setting, "=")
			assert.Equal(t, 2, code)
			assert.Contains(t, output, name)
			assert.NotContains(t, output, "hunter2")
		})
	}
}

func TestASecondProcessOnOneSQLiteFileIsRefused(t *testing.T) {
	w := newTeam(t, storetest.SQLite(t))
	heed := w.Start()
	output, code := w.Run([]string{"serve"})
	assert.Equal(t, 2, code)
	assert.Contains(t, output, "heed.db: another Heed process is using it; stop that one, or use PostgreSQL")

	tasks := w.tasks(1)
	contradict(tasks[0])
	w.toldOnce(heed, tasks)
}

func TestSIGTERMLetsAWriteFinish(t *testing.T) {
	w := newTeam(t, storetest.Options(t))
	heed := w.Start()
	tasks := w.tasks(1)

	code := make(chan int)
	var stop sync.Once
	remove := w.GitHub.Intercept(func(call sandbox.Call) *sandbox.Failure {
		if postsComment(call) {
			stop.Do(func() { go func() { code <- heed.Stop() }() })
			time.Sleep(300 * time.Millisecond)
			assert.False(t, heed.Ended(), "the server waits for GitHub's answer")
		}
		return nil
	})
	contradict(tasks[0])
	assert.Zero(t, <-code)
	remove()
	assert.True(t, w.told(tasks[0]))
	assert.NotContains(t, heed.Log(), `"level":"error"`)
	assert.NotContains(t, heed.Log(), `"level":"warn"`)

	w.toldOnce(w.Start(), tasks)
}
