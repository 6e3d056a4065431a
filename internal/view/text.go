// Package view turns tasks and rulings into what people are shown. It does no I/O.
//
// All of Heed's wording is here, once, as plain unescaped text. A sentence is a
// [Text]: users' words, names, links and times each have a [Span] of their own,
// so that Markdown, HTML, JSON and the terminal can each escape them their way.
package view

import (
	"fmt"
	"strings"
	"time"
)

// SpanKind says what a piece of a sentence is. It is empty for Heed's own words.
type SpanKind string

// The kinds of span.
const (
	// Quoted is users' text. It is shown between quotation marks.
	Quoted SpanKind = "quote"
	// Code is a command, label or file name.
	Code SpanKind = "code"
	// Mention is the login or team, without "@", of someone who must act.
	Mention SpanKind = "mention"
	// Name is someone who is spoken of, and not called.
	Name SpanKind = "name"
)

// Span is a piece of a sentence. With a URL it is a link.
type Span struct {
	Kind SpanKind `json:"kind,omitempty"`
	Text string   `json:"text"`
	URL  string   `json:"url,omitempty"`
}

// Text is a sentence or two, with no line break.
type Text []Span

// String is the text without links or markup.
func (t Text) String() string {
	var b strings.Builder
	for _, span := range t {
		if span.Kind == Quoted {
			b.WriteString("“" + span.Text + "”")
		} else {
			b.WriteString(span.Text)
		}
	}
	return b.String()
}

// Quiet is the text with nobody called.
func (t Text) Quiet() Text {
	var quiet Text
	for _, span := range t {
		if span.Kind == Mention {
			span.Kind = Name
		}
		quiet = append(quiet, span)
	}
	return quiet
}

// say builds a text. Each {} in format takes the next argument, and backticks in format mark code.
func say(format string, args ...any) Text {
	var text Text
	for i, part := range strings.Split(format, "`") {
		var kind SpanKind
		if i%2 == 1 {
			kind = Code
		}
		for j, words := range strings.Split(part, "{}") {
			if j > 0 {
				if inner, ok := args[0].(Text); ok {
					text = text.add(inner...)
				} else {
					text = text.add(Span{Kind: kind, Text: fmt.Sprint(args[0])})
				}
				args = args[1:]
			}
			text = text.add(Span{Kind: kind, Text: words})
		}
	}
	return text
}

// add appends spans, and merges neighbours that no medium would tell apart.
func (t Text) add(spans ...Span) Text {
	for _, span := range spans {
		last := len(t) - 1
		switch {
		case span.Text == "":
		case last >= 0 && t[last].Kind == span.Kind && t[last].URL+span.URL == "" && (span.Kind == "" || span.Kind == Code):
			t[last].Text += span.Text
		default:
			t = append(t, span)
		}
	}
	return t
}

// join puts a separator between the texts that are not empty.
func join(separator string, texts ...Text) Text {
	var joined Text
	for _, text := range texts {
		if len(joined) > 0 && len(text) > 0 {
			joined = joined.add(Span{Text: separator})
		}
		joined = joined.add(text...)
	}
	return joined
}

// when is a text that stands only on a condition.
func when(condition bool, format string, args ...any) Text {
	if !condition {
		return nil
	}
	return say(format, args...)
}

// quote is users' words inside one of Heed's sentences, which brings its own full stop.
func quote(words string) Text {
	return Text{}.add(Span{Kind: Quoted, Text: strings.TrimSuffix(strings.Join(strings.Fields(words), " "), ".")})
}

func link(words, url string) Text { return Text{{Text: words, URL: url}} }

// clock spells a time. It is never relative, so that no text goes stale.
func clock(at time.Time) string { return at.UTC().Format("2 Jan 2006 15:04 UTC") }

// length spells a duration in its two largest units: "1d 4h".
func length(d time.Duration) string {
	var parts []string
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{24 * time.Hour, "d"}, {time.Hour, "h"}, {time.Minute, "m"}, {time.Second, "s"}} {
		if n := d / unit.size; n > 0 && len(parts) < 2 {
			parts, d = append(parts, fmt.Sprintf("%d%s", n, unit.name)), d%unit.size
		}
	}
	if len(parts) == 0 {
		return "0s"
	}
	return strings.Join(parts, " ")
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// and lists words as a sentence does: "a, b and c".
func and(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

func each[T, U any](list []T, convert func(T) U) []U {
	var converted []U
	for _, element := range list {
		converted = append(converted, convert(element))
	}
	return converted
}

// Tone is how much something matters, for colours and icons.
type Tone string

// The tones.
const (
	// Stop: work must not go on.
	Stop Tone = "stop"
	// Warn: something is wrong, or was refused.
	Warn Tone = "warn"
	// Wait: it is someone's turn.
	Wait Tone = "wait"
	// Go: work may go on, or is done.
	Go Tone = "go"
	// Info asks nothing of anyone.
	Info Tone = "info"
)
