package render_test

import (
	"testing"

	"heed/internal/render"
	"heed/internal/view"
)

func BenchmarkCard(b *testing.B) {
	th := busy()
	for b.Loop() {
		render.Card(th.view())
	}
}

func BenchmarkDigestOf500Tasks(b *testing.B) {
	in := crowd(500)
	for b.Loop() {
		render.Digest(view.DigestOf(in))
	}
}
