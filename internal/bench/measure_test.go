//go:build bench

package bench_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// cpu is the time that a process has spent on a core.
func cpu(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var spent time.Duration
		text, _ := os.ReadFile(thread) // A thread that has just ended counts as nothing.
		_, _ = fmt.Sscan(string(text), &spent)
		total += spent
	}
	return total
}

// peakMB is the most memory that a process has held, its code included.
func peakMB(t *testing.T, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	require.NoError(t, err)
	var kB float64
	_, err = fmt.Sscan(regexp.MustCompile(`VmHWM:(.*)`).FindStringSubmatch(string(status))[1], &kB)
	require.NoError(t, err)
	return kB / 1024
}

func timed(run func()) time.Duration {
	began := time.Now()
	run()
	return time.Since(began)
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// short gives a duration in two or three digits.
func short(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

// row prints a line of a Markdown table.
func row(cells ...string) { fmt.Println("|", strings.Join(cells, " | "), "|") }

func heading(cells ...string) {
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}
