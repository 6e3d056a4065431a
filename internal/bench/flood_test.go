//go:build bench

package bench_test

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"heed/internal/protocol"
	"heed/internal/sandbox"
	"heed/internal/server"
	"heed/internal/store"
)

const (
	connections = 64
	// rounds follow one that warms the server up.
	rounds = 5
	// firstComment is above every id that the sandbox gives out, and has as many digits as the last.
	firstComment = 2_000_000_000
)

var (
	perRound = flag.Int("deliveries", 15_000, "webhooks in each round of a flood")
	authors  = []string{builder, skeptic, cos, founder}
)

// flood is a series of signed everyday comments, no two alike. Each is one of the sandbox's
// payloads with another task and another comment id, and they are signed before the clock starts.
type flood struct {
	*world
	tasks      []*sandbox.Issue
	forms      []form
	signatures []string
}

// form is a whole request, with the places of what differs from one to the next.
type form struct {
	request                          []byte
	signature, body, number, comment int
}

func (w *world) flood(tasks []*sandbox.Issue) *flood {
	f := &flood{world: w, tasks: tasks}
	for _, author := range authors {
		d := w.comment(tasks[0], author, chatter)
		body := d.Payload
		for _, path := range []string{"issue.number", "comment.id"} {
			value := gjson.GetBytes(body, path)
			body = fmt.Appendf(nil, "%s%10s%s", body[:value.Index], value.Raw, body[value.Index+len(value.Raw):])
		}
		head := bytes.NewBufferString(fmt.Sprintf("POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n", server.HookPath, len(body)))
		require.NoError(w.t, d.Header().Write(head))
		head.WriteString("\r\n")
		place := func(path string) int {
			value := gjson.GetBytes(body, path)
			return head.Len() + value.Index + len(value.Raw) - 10
		}
		f.forms = append(f.forms, form{
			request: append(bytes.Clone(head.Bytes()), body...), signature: strings.Index(head.String(), "sha256=") + len("sha256="),
			body: head.Len(), number: place("issue.number"), comment: place("comment.id"),
		})
	}
	var request []byte
	for i := range (rounds + 1) * *perRound {
		var used form
		request, used = f.unsigned(request, i)
		mac := hmac.New(sha256.New, []byte(w.App.WebhookSecret))
		mac.Write(request[used.body:])
		f.signatures = append(f.signatures, hex.EncodeToString(mac.Sum(nil)))
	}
	return f
}

// whose says where delivery i goes and who wrote it. Neighbours go to tasks that lie far apart.
func (f *flood) whose(i int) (number, author int) {
	const stride = 7919
	return f.tasks[i*stride%len(f.tasks)].Number, i / len(f.tasks) % len(authors)
}

func (f *flood) unsigned(buffer []byte, i int) ([]byte, form) {
	number, author := f.whose(i)
	used := f.forms[author]
	buffer = append(buffer[:0], used.request...)
	copy(buffer[used.number:], fmt.Sprintf("%10d", number))
	copy(buffer[used.comment:], fmt.Sprint(firstComment+i))
	return buffer, used
}

func (f *flood) payloadKB() float64 { return float64(len(f.forms[0].request)-f.forms[0].body) / 1024 }

// intake is how a server bore a flood.
type intake struct {
	perSecond float64
	cpuEach   time.Duration
	peakMB    float64
}

// onto floods each server in turn, round by round, and returns the median round of each.
func (f *flood) onto(peers ...peer) []intake {
	rates, costs := make([][]float64, len(peers)), make([][]time.Duration, len(peers))
	for round := range rounds + 1 {
		for i, p := range peers {
			before := cpu(p.pid)
			took := timed(func() { f.round(p, round) })
			if round > 0 {
				rates[i] = append(rates[i], float64(*perRound)/took.Seconds())
				costs[i] = append(costs[i], (cpu(p.pid)-before)/time.Duration(*perRound))
			}
		}
	}
	var results []intake
	for i, p := range peers {
		results = append(results, intake{median(rates[i]), median(costs[i]), peakMB(f.t, p.pid)})
	}
	return results
}

func (f *flood) round(to peer, round int) {
	var sent atomic.Int64
	var senders errgroup.Group
	for range connections {
		senders.Go(func() error {
			conn, err := net.Dial("tcp", strings.TrimPrefix(to.url, "http://"))
			if err != nil {
				return err
			}
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(longest))
			answers := bufio.NewReader(conn)
			var request []byte
			for n := int(sent.Add(1)); n <= *perRound; n = int(sent.Add(1)) {
				var used form
				i := round**perRound + n - 1
				request, used = f.unsigned(request, i)
				copy(request[used.signature:], f.signatures[i])
				if _, err := conn.Write(request); err != nil {
					return err
				}
				answer, err := http.ReadResponse(answers, nil)
				if err != nil {
					return err
				}
				_, _ = io.Copy(io.Discard, answer.Body)
				if _ = answer.Body.Close(); answer.StatusCode/100 != 2 {
					return fmt.Errorf("delivery %d: %s", i, answer.Status)
				}
			}
			return nil
		})
	}
	require.NoError(f.t, senders.Wait())
}

// stored kills the server, and checks that the database holds each author's last comment on each task.
func (f *flood) stored() {
	f.heed.Kill()
	db, err := store.Open(f.t.Context(), f.database)
	require.NoError(f.t, err)
	defer db.Close()
	want := map[int]map[string]protocol.CommentID{}
	for i := range f.signatures {
		number, author := f.whose(i)
		if want[number] == nil {
			want[number] = map[string]protocol.CommentID{}
		}
		want[number][authors[author]] = protocol.CommentID(firstComment + i)
	}
	// A poll may have ruled on the first task, which also has the comments that the forms were made from.
	delete(want, f.tasks[0].Number)
	for number, latest := range want {
		remarks, err := db.Read().Remarks(f.t.Context(), protocol.Key{Repo: protocol.RepoID(f.repo.ID), Number: number})
		require.NoError(f.t, err)
		got := map[string]protocol.CommentID{}
		for _, r := range remarks {
			got[r.By.Login] = r.Comment
		}
		require.Subset(f.t, got, latest, "#%d", number)
	}
}
