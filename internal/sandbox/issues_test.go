package sandbox_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"heed/internal/sandbox"
)

func TestAThreadAsTheAppSeesIt(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.Open("fay", "Search", "Add it.", "PROPOSED")
	issue.Comment("bob", "On it.")
	issue.Comment("bob", "Oops.").Delete("fay")
	posted := w.do(201, `POST ~/issues/1/comments {"body":"Noted."}`)
	w.do(200, `POST ~/issues/1/labels ["on hold/a#b"]`)
	w.do(200, `DELETE ~/issues/1/labels/proposed`)
	w.do(404, `DELETE ~/issues/1/labels/proposed`)

	assert.Equal(t, "heed[bot]", posted.Get("user.login").Str)
	assert.Equal(t, w.app.ID, posted.Get("performed_via_github_app.id").Int())
	assert.Equal(t, []string{"on hold/a#b"}, issue.Labels())
	assert.Equal(t, []string{"labeled", "commented", "comment_deleted", "commented", "labeled", "unlabeled"}, w.get("~/issues/1/timeline").list("#.event"))
	assert.Equal(t, []string{"unlabeled", "labeled", "comment_deleted", "labeled"}, w.get("~/issues/events").list("#.event"))
	assert.Equal(t, []string{"label.created", "issues.opened", "issues.labeled", "issue_comment.created", "issue_comment.created",
		"issue_comment.deleted", "issue_comment.created", "label.created", "issues.labeled", "issues.unlabeled"}, w.heard())

	w.do(200, `DELETE ~/issues/1/labels/on%20hold%2Fa%23b`)
	w.do(422, `POST ~/labels {"name":"Proposed","color":"00ff00"}`)
	w.do(422, `POST ~/issues/1/labels {"labels":["`+strings.Repeat("x", 51)+`"]}`)
	assert.Empty(t, issue.Labels())
}

func TestListsFilterSortAndPage(t *testing.T) {
	w := newWorld(t)
	for n := range 250 {
		w.repo.Seed(sandbox.Seed{By: "fay", Title: "Old", At: w.clock.Now().Add(-time.Duration(n+1) * time.Hour),
			Labels: []string{fmt.Sprint("mod", n%2)}, Closed: n >= 240})
	}
	assert.Empty(t, w.heard())
	var numbers []string
	for next := "~/issues?per_page=500&labels=MOD0"; next != ""; {
		page := w.get(next)
		numbers, next = append(numbers, page.list("#.number")...), page.next()
	}
	assert.Len(t, numbers, 120)
	assert.Equal(t, []string{"1", "239"}, []string{numbers[0], numbers[119]})
	assert.Equal(t, []string{"2", "1"}, w.get("~/issues?sort=updated&direction=asc&since=2026-03-02T06:00:00Z").list("#.number"))
	w.do(422, "GET ~/issues?per_page=100&page=101")

	first := w.repo.Issue(1).Comment("bob", "first")
	w.repo.Issue(2).Comment("bob", "second")
	w.clock.Advance(time.Minute)
	first.Edit("fay", "edited")
	assert.Equal(t, []string{"edited", "second"}, w.get("~/issues/comments?direction=desc").list("#.body"))
	assert.Equal(t, []string{"second", "edited"}, w.get("~/issues/comments?sort=updated&direction=asc").list("#.body"))
	assert.Equal(t, "2026-03-02T09:00:00Z", w.get("~/issues/1").Get("updated_at").Str)
}

func TestThreadsThatRefuseComments(t *testing.T) {
	w := newWorld(t)
	const comment = `POST ~/issues/%d/comments {"body":"%s"}`
	w.repo.Open("fay", "Locked", "").Lock("fay")
	w.do(403, fmt.Sprintf(comment, 1, "x"))
	w.as(w.Token("bob")).do(201, fmt.Sprintf(comment, 1, "x"))

	full := make([]sandbox.Remark, 2499)
	for i := range full {
		full[i] = sandbox.Remark{By: "bob", Body: "More."}
	}
	w.repo.Seed(sandbox.Seed{By: "fay", Title: "Full", Comments: full})
	w.do(422, fmt.Sprintf(comment, 2, strings.Repeat("x", 262145)))
	w.do(201, fmt.Sprintf(comment, 2, strings.Repeat("x", 262144)))
	w.do(403, fmt.Sprintf(comment, 2, "x"))

	w.repo.Open("fay", "Deleted", "").Delete("fay")
	w.do(410, fmt.Sprintf(comment, 3, "x"))

	w.repo.Open("fay", "Archived", "")
	w.repo.Archive("fay")
	w.do(403, fmt.Sprintf(comment, 4, "x"))
}

func TestMovedThingsRedirect(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.Open("fay", "Search", "", "bug")
	issue.Comment("bob", "On it.")
	moved := issue.Transfer("fay", w.Repo("acme/web"))
	assert.Empty(t, moved.Labels())
	assert.Equal(t, []string{"On it."}, w.get(w.do(301, "GET ~/issues/1").header.Get("Location")+"/comments").list("#.body"))
	w.do(404, "GET ~/issues/1/comments")

	w.repo.Open("fay", "Secret", "").Transfer("fay", w.Repo("other/web"))
	w.do(404, "GET ~/issues/2")

	w.repo.Rename("fay", "core")
	assert.Equal(t, "acme/core", w.get(w.do(301, "GET ~").header.Get("Location")).Get("full_name").Str)
	w.heard()
	w.repo.Transfer("fay", "other")
	assert.Equal(t, []string{"installation_repositories.removed"}, w.heard())
	w.do(404, "GET /repos/acme/core")
}

func TestContents(t *testing.T) {
	w := newWorld(t)
	old := w.repo.Commit("fay", ".github/heed.yml", "a: 1")
	w.repo.Commit("fay", ".github/heed.yml", "a: 2")
	w.repo.Push("bob", "draft/x", "Add", sandbox.Files{".github/forms/task.yml": "b"})
	assert.Equal(t, "YTogMg==\n", w.get("~/contents/.github/heed.yml").Get("content").Str)
	assert.Equal(t, "YTogMQ==\n", w.get("~/contents/.github/heed.yml?ref="+old).Get("content").Str)
	assert.Equal(t, []string{"dir", "file"}, w.get("~/contents/.github?ref=draft/x").list("#.type"))
	w.do(404, "GET ~/contents/.github/forms")
}
