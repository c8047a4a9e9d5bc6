package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A Validation is the report on a document or a policy.
type Validation struct {
	Valid    bool      `json:"valid"`
	Problems []problem `json:"problems"`
}

type problem struct {
	Rule     string        `json:"rule"`
	Severity fact.Severity `json:"severity"`
	Message  string        `json:"message"`
	Repo     string        `json:"repo,omitempty"`
	Path     string        `json:"path"`
	Line     int           `json:"line"`
}

// NewValidation puts errors before warnings, and each in reading order.
func NewValidation(problems []fact.Problem) Validation {
	v := Validation{Valid: true, Problems: []problem{}}
	for _, p := range problems {
		severity := fact.Warning
		if !p.Warning {
			severity, v.Valid = fact.Error, false
		}
		v.Problems = append(v.Problems, problem{p.Rule, severity, p.Message, p.Site.Repo, p.Site.Path, max(p.Site.Line, 1)})
	}
	slices.SortStableFunc(v.Problems, func(a, b problem) int {
		return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	return v
}

// JSON writes the report as one indented object.
func (v Validation) JSON(w io.Writer) error { return writeJSON(w, v) }

// Text writes a line for each problem, in the form that editors can follow.
func (v Validation) Text(w io.Writer) error {
	var b strings.Builder
	counts := map[fact.Severity]int{}
	for _, p := range v.Problems {
		counts[p.Severity]++
		fmt.Fprintln(&b, Visible(fmt.Sprintf("%s: %s: %s [%s]", place(p.Repo, p.Path, p.Line), p.Severity, p.Message, p.Rule)))
	}
	verdict := "Invalid"
	if v.Valid {
		verdict = "Valid"
	}
	_, err := fmt.Fprintf(w, "%s%s (errors: %d, warnings: %d).\n", &b, verdict, counts[fact.Error], counts[fact.Warning])
	return err
}
