package console

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/plumbgate/plumbgate/app/server/keys"
	"github.com/plumbgate/plumbgate/app/server/rollup"
)

const maxReason = 1000

// errFaulty means that the request has [request.Faults], which its form's page will show.
var errFaulty = errors.New("a field is at fault")

// A fault is a sentence on what is wrong with a field.
type fault struct{ Field, Text string }

// Field is a field of the request's form, without the spaces around it.
func (r *request) Field(name string) string { return strings.TrimSpace(r.FormValue(name)) }

// Fault is that of a field. It has no Text if there is none.
func (r *request) Fault(field string) fault {
	if at := slices.IndexFunc(r.Faults, func(f fault) bool { return f.Field == field }); at >= 0 {
		return r.Faults[at]
	}
	return fault{}
}

// Named gives a field's input its name, and ties it to its fault if it has one.
func (r *request) Named(field string) template.HTMLAttr {
	name := template.HTMLEscapeString(field)
	if r.Fault(field).Text == "" {
		return template.HTMLAttr(fmt.Sprintf(`name="%s"`, name))
	}
	return template.HTMLAttr(fmt.Sprintf(`name="%s" aria-invalid="true" aria-describedby="%[1]s-fault" autofocus`, name))
}

// refuse notes a field's first fault, and returns [errFaulty].
func (r *request) refuse(field, format string, args ...any) error {
	if r.Fault(field).Text == "" {
		r.Faults = append(r.Faults, fault{field, fmt.Sprintf(format, args...)})
	}
	r.status = http.StatusBadRequest
	return errFaulty
}

// refuseFor puts a feature's refusal beside its field, and returns any other error as it is.
func (r *request) refuseFor(err error) error {
	refusal, isRefusal := errors.AsType[keys.FieldRefusal](err)
	if !isRefusal {
		return err
	}
	first, size := utf8.DecodeRuneInString(refusal.Error())
	return r.refuse(refusal.Field, "%c%s.", unicode.ToUpper(first), refusal.Error()[size:])
}

// faulty is [errFaulty] if any field that has been read is at fault.
func (r *request) faulty() error {
	if len(r.Faults) > 0 {
		return errFaulty
	}
	return nil
}

// The following read a field of one kind. At a fault they note it, and give the zero value.

func (r *request) text(name string) string {
	text := r.Field(name)
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		_ = r.refuse(name, "That is not text.")
		return ""
	}
	return text
}

func (r *request) count(name string) int64 {
	text := strings.TrimLeft(r.Field(name), "#!")
	n, err := strconv.ParseInt(text, 10, 63)
	if text != "" && (err != nil || n <= 0) {
		_ = r.refuse(name, "Give a number above zero.")
		return 0
	}
	return n
}

// oneOf gives the first choice if the field is empty.
func (r *request) oneOf(name string, choices ...string) string {
	if choice := cmp.Or(r.Field(name), choices[0]); slices.Contains(choices, choice) {
		return choice
	}
	_ = r.refuse(name, "Choose one of %s.", strings.Join(choices, ", "))
	return choices[0]
}

var commitID = regexp.MustCompile(`^\^?([0-9a-f]{7,64})$`)

// asCommit reads a commit's id as git blame prints it. It is empty for any other text.
func asCommit(text string) string {
	if match := commitID.FindStringSubmatch(strings.ToLower(text)); match != nil {
		return match[1]
	}
	return ""
}

func (r *request) commitField(name string) string {
	commit := asCommit(r.Field(name))
	if commit == "" && r.Field(name) != "" {
		_ = r.refuse(name, "A commit is at least 7 hexadecimal digits.")
	}
	return commit
}

func (r *request) day(name string) time.Time {
	day, err := time.Parse(time.DateOnly, r.Field(name))
	if err != nil && r.Field(name) != "" {
		_ = r.refuse(name, "Give a day, such as 2027-03-31.")
	}
	return day
}

// period reads the days "from" and "to", which are both included. Either end may be zero.
func (r *request) period() rollup.Period {
	p := rollup.Period{From: r.day("from"), To: r.day("to")}
	if p.To.IsZero() {
		return p
	}
	if p.To.Before(p.From) {
		_ = r.refuse("to", "The period ends before it starts.")
	}
	p.To = p.To.AddDate(0, 0, 1)
	return p
}

// reason is kept for good, so any secret in it is masked first.
func (r *request) reason() string {
	reason := strings.ReplaceAll(r.text("reason"), "\r\n", "\n")
	if reason == "" || utf8.RuneCountInString(reason) > maxReason {
		_ = r.refuse("reason", "Give a reason, in at most %s characters.", number(maxReason))
		return ""
	}
	return r.console.Scrubber.Text(reason)
}
