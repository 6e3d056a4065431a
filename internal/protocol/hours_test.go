package protocol_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"

	. "heed/internal/protocol"
)

func TestWorkingHours(t *testing.T) {
	weekdays := []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday}
	office := WorkingHours{Days: weekdays, From: 9 * 60, To: 18 * 60, Zone: "Europe/Paris"}
	nights := WorkingHours{Days: weekdays, From: 22 * 60, To: 6 * 60, Zone: "UTC"}
	for name, c := range map[string]struct {
		hours      WorkingHours
		start, due string
	}{
		"always":                  {WorkingHours{}, "2027-01-09T12:00:00Z", "2027-01-09T16:00:00Z"},
		"within a day":            {office, "2027-01-04T09:00:00Z", "2027-01-04T13:00:00Z"},
		"over a weekend":          {office, "2027-01-08T16:00:00Z", "2027-01-11T11:00:00Z"},
		"into summer time":        {office, "2027-03-26T16:00:00Z", "2027-03-29T10:00:00Z"},
		"in yesterday's late end": {nights, "2027-01-09T03:00:00Z", "2027-01-11T23:00:00Z"},
	} {
		start, _ := time.Parse(time.RFC3339, c.start)
		assert.Equal(t, c.due, c.hours.Add(start, 4*time.Hour).Format(time.RFC3339), name)
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"4h": 4 * time.Hour, "1h 30m": 90 * time.Minute, "1.5D": 36 * time.Hour, "2 weeks": 336 * time.Hour,
		"": 0, "4": 0, "h": 0, "-1h": 0, "0s": 0, "1000d": 0, "4h!": 0,
	} {
		got, err := ParseDuration(text)
		assert.Equal(t, want, got, text)
		assert.Equal(t, want == 0, err != nil, text)
	}
}
