package github

import (
	"bytes"
	"compress/flate"
	"io"
	"math"
	"net/http"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// cacheBytes bounds the answers kept for all installations together.
	cacheBytes = 3 << 20
	// entryOverhead is about what the list and the map spend on an entry.
	entryOverhead = 160
)

// revalidateAlways lets the cache keep successes only, and use none without asking GitHub.
// go-githubapp's max-age=0 is not enough: an answer dated ahead of our clock counts as fresh.
func revalidateAlways(resp *http.Response) {
	rule := "no-store"
	if resp.StatusCode == http.StatusNotModified || resp.StatusCode == http.StatusOK && resp.Header.Get("ETag") != "" {
		rule = "no-cache"
	}
	resp.Header.Set("Cache-Control", rule)
	resp.Header.Del("Last-Modified") // whole seconds would hide a change
	resp.Header.Del("Vary")          // or the cache would store the token
}

// answers keeps the most recently used answers, compressed: GitHub's JSON is mostly repeated URLs.
type answers struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, []byte]
	size    int
}

// packers lets go of a compressor, which takes a megabyte, while no answer needs one.
var packers = sync.Pool{New: func() any {
	packer, _ := flate.NewWriter(nil, 2) // fails only for a level that does not exist
	return packer
}}

func newAnswers() *answers {
	a := &answers{}
	// It fails only for a size below 1.
	a.entries, _ = simplelru.NewLRU(math.MaxInt, func(key string, packed []byte) { a.size -= weight(key, packed) })
	return a
}

func weight(key string, packed []byte) int { return len(key) + len(packed) + entryOverhead }

// shelf is one installation's part of the answers, as an httpcache.Cache.
type shelf struct {
	*answers
	prefix string
}

func (s shelf) Get(key string) ([]byte, bool) {
	s.mu.Lock()
	packed, ok := s.entries.Get(s.prefix + key)
	s.mu.Unlock()
	if !ok {
		return nil, false
	}
	answer, err := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
	return answer, err == nil
}

func (s shelf) Set(key string, answer []byte) {
	var buf bytes.Buffer
	packer := packers.Get().(*flate.Writer)
	packer.Reset(&buf)
	_, _ = packer.Write(answer) // writing to memory does not fail
	_ = packer.Close()
	packers.Put(packer)

	key = s.prefix + key
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries.Remove(key)
	if buf.Len() > cacheBytes/8 {
		return
	}
	s.entries.Add(key, bytes.Clone(buf.Bytes()))
	s.size += weight(key, buf.Bytes())
	for s.size > cacheBytes {
		s.entries.RemoveOldest()
	}
}

func (s shelf) Delete(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries.Remove(s.prefix + key)
}
