package report

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"time"
)

// jsonFormat is the version of the JSON form.
const jsonFormat = 1

// A Report is one view of one scope. It is written as it is read, in constant memory.
type Report struct {
	Scope
	View     View
	Sections []Section
	// EventsURL is where an event is shown, once its seq is appended.
	EventsURL string
}

// An Entry is a line with its place in the report.
type Entry struct {
	Section string   `json:"section"`
	Clauses []string `json:"clauses"`
	Line
	Links []string `json:"links"`
}

// entries emits each line once, however many clauses draw on it.
func (r Report) entries(ctx context.Context, emit func(Entry) error) error {
	for _, section := range r.Sections {
		clauses := r.View.clausesOf(section)
		if clauses == nil {
			continue
		}
		err := section.Lines(ctx, r.Scope, func(line Line) error {
			e := Entry{Section: section.ID, Clauses: clauses, Line: line, Links: []string{}}
			for _, seq := range line.Events {
				e.Links = append(e.Links, r.EventsURL+strconv.FormatInt(seq, 10))
			}
			return emit(e)
		})
		if err != nil {
			return fmt.Errorf("section %s: %w", section.ID, err)
		}
	}
	return nil
}

// JSON writes the report as one object.
func (r Report) JSON(ctx context.Context, w io.Writer) error {
	head, err := json.Marshal(struct {
		Format int    `json:"format"`
		Tenant string `json:"tenant"`
		From   string `json:"from"`
		To     string `json:"to"`
		Notice string `json:"notice"`
		View   View   `json:"view"`
	}{jsonFormat, r.Tenant, r.From.Format(time.DateOnly), r.LastDay().Format(time.DateOnly), Disclaimer, r.View})
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, `%s,"lines":[`, head[:len(head)-1]); err != nil {
		return err
	}
	separator := "\n"
	err = r.entries(ctx, func(e Entry) error {
		line, err := json.Marshal(e)
		if err == nil {
			_, err = fmt.Fprintf(w, "%s%s", separator, line)
		}
		separator = ",\n"
		return err
	})
	if err == nil {
		_, err = io.WriteString(w, "\n]}\n")
	}
	return err
}
