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

// CSV writes the report as one signed table. It starts with the mark by which Excel knows UTF-8.
func (r *Report) CSV(ctx context.Context, w io.Writer) error {
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}
	file := r.Signed(w)
	table := csv.NewWriter(file)
	err := table.Write(strings.Fields("section clauses time repository pull_request subject detail people outcome events links title"))
	if err == nil {
		err = r.allEntries(ctx, func(e Entry) error { return table.Write(e.cells()) })
	}
	table.Flush()
	if err := errors.Join(err, table.Error()); err != nil {
		return err
	}
	about := fmt.Sprintf("Report of %s from %s to %s", r.Tenant, day(r.From), day(r.LastDay()))
	return file.Sign(fmt.Sprintf("signature,,%s,,,%s,", r.Produced.Format(time.RFC3339), about), fmt.Sprintf(",,,%d,,", r.Through))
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
		e.Section, asText(strings.Join(e.Clauses, "; ")), when, asText(e.Repo), pull, asText(e.Subject), asText(e.Detail),
		asText(e.People), asText(e.Outcome), strings.Trim(fmt.Sprint(e.Events), "[]"), strings.Join(e.Links, " "), asText(e.Title),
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
