package console

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const maxReason = 1000

var commitID = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// A form reads fields, and keeps the first fault.
type form struct {
	*Request
	err error
}

func (f *form) refuse(format string, args ...any) {
	if f.err == nil {
		f.err = Invalid(format, args...)
	}
}

func (f *form) text(name string) string {
	text := f.Field(name)
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		f.refuse("The field %q is not text.", name)
		return ""
	}
	return text
}

func (f *form) count(name string) int64 {
	text := strings.TrimPrefix(f.Field(name), "#")
	n, err := strconv.ParseInt(text, 10, 63)
	if text != "" && (err != nil || n <= 0) {
		f.refuse("The field %q must be a number above zero.", name)
	}
	return n
}

func (f *form) commit(name string) string {
	commit := strings.ToLower(f.Field(name))
	if commit != "" && !commitID.MatchString(commit) {
		f.refuse("A commit is at least 7 hexadecimal digits.")
	}
	return commit
}

// day is zero if the field is empty.
func (f *form) day(name string) time.Time {
	day, err := time.Parse(time.DateOnly, f.Field(name))
	if err != nil && f.Field(name) != "" {
		f.refuse("The field %q must be a day, such as 2027-03-31.", name)
	}
	return day
}

// period reads "from" and "to", which are both included, as the ledger takes them.
func (f *form) period() (from, to time.Time) {
	from, to = f.day("from"), f.day("to")
	if to.IsZero() {
		return from, to
	}
	if to.Before(from) {
		f.refuse("The period ends before it starts.")
	}
	return from, to.AddDate(0, 0, 1)
}

// reason is kept for good, so any secret in it is masked first.
func (f *form) reason() string {
	reason := f.text("reason")
	if reason == "" || utf8.RuneCountInString(reason) > maxReason {
		f.refuse("Give a reason, in at most %s characters.", number(maxReason))
	}
	return f.console.Scrubber.Text(reason)
}
