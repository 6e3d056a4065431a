package protocol

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

// WorkingHours is when clocks run. With no Days they always do.
type WorkingHours struct {
	Days []time.Weekday `json:"days"`
	// From and To count minutes after midnight. A To that is not after From falls on the next day.
	From int    `json:"from"`
	To   int    `json:"to"`
	Zone string `json:"zone"`
}

// Add returns the moment at which d of working time has passed since start.
func (w WorkingHours) Add(start time.Time, d time.Duration) time.Time {
	zone, err := time.LoadLocation(w.Zone)
	if len(w.Days) == 0 || err != nil {
		return start.Add(d)
	}
	year, month, today := start.In(zone).Date()
	// Yesterday's shift may run past midnight.
	for day := today - 1; ; day++ {
		opens := time.Date(year, month, day, 0, w.From, 0, 0, zone)
		closes := time.Date(year, month, day, 0, w.To, 0, 0, zone)
		if w.To <= w.From {
			closes = closes.AddDate(0, 0, 1)
		}
		if !slices.Contains(w.Days, opens.Weekday()) || !closes.After(start) {
			continue
		}
		opens = latest(opens, start)
		shift := closes.Sub(opens)
		if d <= shift {
			return opens.Add(d).UTC()
		}
		d -= shift
	}
}

var durationUnits = map[string]time.Duration{
	"s": time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
	"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour,
	"d": day, "day": day, "days": day,
	"w": 7 * day, "week": 7 * day, "weeks": 7 * day,
}

const (
	day         = 24 * time.Hour
	maxDuration = 366 * day
)

// ErrDuration says how a duration is written.
var ErrDuration = errors.New("want a duration from 1s to a year, such as 90m, 4h, 1d or 1w")

// ParseDuration reads "4h", "1h30m", "1.5d" or "2 days".
func ParseDuration(s string) (time.Duration, error) {
	rest := strings.ToLower(strings.Join(strings.Fields(s), ""))
	var total float64
	for rest != "" {
		afterNumber := strings.TrimLeft(rest, "0123456789.")
		afterUnit := strings.TrimLeft(afterNumber, "abcdefghijklmnopqrstuvwxyz")
		number, err := strconv.ParseFloat(strings.TrimSuffix(rest, afterNumber), 64)
		unit, known := durationUnits[strings.TrimSuffix(afterNumber, afterUnit)]
		if err != nil || !known {
			return 0, ErrDuration
		}
		total += number * float64(unit)
		rest = afterUnit
	}
	if total < float64(time.Second) || total > float64(maxDuration) {
		return 0, ErrDuration
	}
	return time.Duration(total), nil
}

func latest(times ...time.Time) time.Time {
	return slices.MaxFunc(times, time.Time.Compare)
}
