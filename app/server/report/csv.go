package report

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/plumbgate/plumbgate/checks/render"
)

// CSV writes the report as one table. It starts with the mark by which Excel knows UTF-8.
func (r Report) CSV(ctx context.Context, w io.Writer) error {
	if _, err := io.WriteString(w, "\ufeffsection,clauses,time,repository,pull_request,subject,detail,people,outcome,events,links\n"); err != nil {
		return err
	}
	table := csv.NewWriter(w)
	err := r.entries(ctx, func(e Entry) error { return table.Write(e.cells()) })
	table.Flush()
	return errors.Join(err, table.Error())
}

func (e Entry) cells() []string {
	var when, pull string
	if !e.Time.IsZero() {
		when = e.Time.UTC().Format(time.RFC3339)
	}
	if e.PR != 0 {
		pull = strconv.Itoa(e.PR)
	}
	return []string{
		e.Section, strings.Join(e.Clauses, "; "), when, asText(e.Repo), pull, asText(e.Subject), asText(e.Detail),
		asText(e.People), asText(e.Outcome), strings.Trim(fmt.Sprint(e.Events), "[]"), strings.Join(e.Links, " "),
	}
}

// asText keeps a spreadsheet from taking a cell for a formula, a number or a
// date. Where the separator is a semicolon or a tab, a cell starts after each too.
func asText(cell string) string {
	pieces := strings.Split(render.Visible(strings.NewReplacer("\n", " ", "\t", " ").Replace(cell)), ";")
	for i, piece := range pieces {
		first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(piece, func(r rune) bool { return unicode.IsSpace(r) || r == '"' }))
		if strings.ContainsRune("=+-@＝＋－＠", first) || i == 0 && unicode.IsDigit(first) {
			pieces[i] = "'" + piece
		}
	}
	return strings.Join(pieces, ";")
}
