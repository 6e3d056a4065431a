package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Small images and Windows have no zone files.

	"go.yaml.in/yaml/v3"

	"heed/internal/protocol"
)

func duration() value[time.Duration] {
	v := scalar("a duration", schema{Type: "string", Pattern: `^([0-9.]+ ?[A-Za-z]+ ?)+$`}, protocol.ParseDuration)
	v.show = func(d time.Duration) string {
		return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
	}
	return v
}

// noon is in minutes after midnight, as [protocol.WorkingHours] counts.
const noon = 12 * 60

// clock is a time of day. A bare "5" is refused: it may be either of two hours.
func clock() value[int] {
	s := schema{Type: "string", Pattern: `^[0-9]{1,2}(:[0-9]{2})? ?([AaPp][Mm])?$`}
	v := scalar("a time of day", s, func(text string) (int, error) {
		text = strings.ToLower(strings.Join(strings.Fields(text), ""))
		if text == "24:00" {
			return 0, nil
		}
		for _, layout := range []string{"15:04", "15:04:05", "15h04", "15h", "3pm", "3:04pm"} {
			if t, err := time.Parse(layout, text); err == nil {
				return t.Hour()*60 + t.Minute(), nil
			}
		}
		return 0, errors.New("write it like 09:00, 17:30 or 5pm")
	})
	v.show = showClock
	return v
}

func showClock(minutes int) string { return fmt.Sprintf("%02d:%02d", minutes/60, minutes%60) }

var dayNames = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

func days() value[[]time.Weekday] {
	dash := regexp.MustCompile(`\s*(-|–|\bto\b)\s*`)
	span := scalar("a day", schema{Type: "string", Examples: dayNames}, func(text string) ([]time.Weekday, error) {
		text = strings.ToLower(text)
		if text == "weekdays" {
			text = "mon-fri"
		}
		ends := dash.Split(text, 2)
		first, last := parseDay(ends[0]), parseDay(ends[len(ends)-1])
		if first < 0 || last < 0 {
			return nil, errors.New("write days like [mon, tue] or mon-fri")
		}
		all := []time.Weekday{first}
		for day := first; day != last; {
			day = (day + 1) % 7
			all = append(all, day)
		}
		return all, nil
	})
	return value[[]time.Weekday]{
		schema: oneOrMany(span.schema),
		read: func(r *reader, n *yaml.Node) ([]time.Weekday, bool) {
			before := len(r.problems)
			all := slices.Concat(each(r, split(n), span)...)
			if len(all) == 0 && len(r.problems) == before {
				r.fail(n.Line, "with no day the clocks would never run", "name a day, or write working_hours: always")
			}
			slices.Sort(all)
			return slices.Compact(all), true
		},
		show: func(all []time.Weekday) string {
			shown := make([]string, len(all))
			for i, day := range all {
				shown[i] = dayNames[day]
			}
			return strings.Join(shown, ", ")
		},
	}
}

// parseDay reads "tu", "tues" or "tuesday". It returns -1 for anything else.
func parseDay(text string) time.Weekday {
	text = strings.TrimSuffix(text, ".")
	for day := time.Sunday; day <= time.Saturday; day++ {
		if len(text) >= 2 && strings.HasPrefix(strings.ToLower(day.String()), text) {
			return day
		}
	}
	return -1
}

func zone() value[string] {
	word := regexp.MustCompile(`[a-z]+`)
	return scalar("a time zone", schema{Type: "string"}, func(text string) (string, error) {
		text = strings.ReplaceAll(text, " ", "_")
		titled := word.ReplaceAllStringFunc(strings.ToLower(text), func(w string) string { return strings.ToUpper(w[:1]) + w[1:] })
		for _, name := range []string{text, titled, strings.ToUpper(text)} {
			// "Local" and lower-case files such as "localtime" are the server's zone, not the team's.
			if name == "" || name == "Local" || name[0] < 'A' || name[0] > 'Z' {
				continue
			}
			if _, err := time.LoadLocation(name); err == nil {
				return name, nil
			}
		}
		return "", errors.New("write an IANA name, such as Europe/Paris, America/New_York or UTC")
	})
}
