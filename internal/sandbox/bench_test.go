package sandbox_test

import (
	"net/http"
	"testing"

	"heed/internal/sandbox"
)

func BenchmarkNew(b *testing.B) {
	m := manifest(b)
	for b.Loop() {
		gh := sandbox.New(sandbox.Options{})
		gh.Repo("acme/api").Grant("fay", sandbox.Admin)
		gh.Register(m).Install("acme")
	}
}

func BenchmarkWebhook(b *testing.B) {
	w := newWorld(b)
	issue := w.repo.Open("fay", "A", "")
	for b.Loop() {
		issue.Comment("bob", "On it.")
		b.SetBytes(int64(len(w.app.Pending()[0].Payload)))
	}
}

func BenchmarkRead(b *testing.B) {
	gh := sandbox.New(sandbox.Options{})
	gh.SetLimits(sandbox.Limits{})
	repo := gh.Repo("acme/api").Public()
	long := make([]sandbox.Remark, 2500)
	for i := range long {
		long[i] = sandbox.Remark{By: "bob", Body: "On it."}
	}
	repo.Seed(sandbox.Seed{By: "fay", Title: "Long", Comments: long})
	for range 5000 {
		repo.Seed(sandbox.Seed{By: "fay", Title: "Task", Labels: []string{"IN_PROGRESS"}})
	}
	for name, path := range map[string]string{"issue": "/1", "timeline": "/1/timeline?per_page=100&page=25",
		"issues": "?per_page=100&sort=updated", "quiet": "?since=2100-01-01T00:00:00Z", "events": "/events?per_page=100"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				resp, err := gh.Client().Get(gh.APIURL() + "repos/acme/api/issues" + path)
				if err != nil || resp.StatusCode != http.StatusOK {
					b.Fatal(resp, err)
				}
				resp.Body.Close()
			}
		})
	}
}
