package record

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

const monthName = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`

// spellings are the ways to write a whole date, with the order of year, month and day in each.
var spellings = []struct {
	pattern *regexp.Regexp
	layout  string
}{
	{regexp.MustCompile(`\b(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)`), "2006 1 2"},
	{regexp.MustCompile(`\b(\d{4})[- ]` + monthName + `[- ](\d\d?)\b`), "2006 Jan 2"},
	{regexp.MustCompile(`\b(\d\d?)(?:st|nd|rd|th|\.)?(?: of)?[- ]` + monthName + `,?[- ](\d{4})`), "2 Jan 2006"},
	{regexp.MustCompile(`\b` + monthName + ` (\d\d?)(?:st|nd|rd|th)?,? (\d{4})`), "Jan 2 2006"},
	{regexp.MustCompile(`\b(\d\d?)\.(\d\d?)\.(\d{4})`), "2 1 2006"},
	{regexp.MustCompile(`\b(1[3-9]|[23]\d)/(\d\d?)/(\d{4})`), "2 1 2006"},
	{regexp.MustCompile(`\b(\d\d?)/(1[3-9]|[23]\d)/(\d{4})`), "1 2 2006"},
}

// lastDate is the latest date in a text as YYYY-MM-DD. A date such as 03/04/2027, which could be two, is none.
func lastDate(text string) string {
	text = strings.ToLower(text[:min(len(text), maxChoice)])
	latest := ""
	for _, spelling := range spellings {
		for _, match := range spelling.pattern.FindAllStringSubmatch(text, -1) {
			if day, err := time.Parse(spelling.layout, strings.Join(match[1:], " ")); err == nil {
				latest = max(latest, day.Format(time.DateOnly))
			}
		}
	}
	return latest
}

var (
	roughDate = regexp.MustCompile(`\d[-/.年月] ?\d|\d.{0,6}` + monthName + `|` + monthName + `[- ]\d|\b20\d{6}\b`)
	dayNames  = set("today, yesterday, now, morning, afternoon, evening, tonight, night, monday, tuesday, wednesday, thursday, friday, saturday, sunday")
)

// isDate reports whether a person could tell the day from a value, with the comment's own date to go by.
func isDate(value string) bool {
	value = strings.ToLower(value[:min(len(value), 100)])
	return roughDate.MatchString(value) || slices.ContainsFunc(wordsOf(value), func(word string) bool { return dayNames[word] })
}
