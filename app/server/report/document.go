package report

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

// together is how many sections are read at once.
const together = 4

// A Table is the lines of a section.
type Table struct {
	Section
	Lines []Line
	// Cut says that the section has more.
	Cut bool
	// ShownUnder names an earlier clause that has the same lines, which are then left out.
	ShownUnder string
}

// A Chapter is a clause with its evidence.
type Chapter struct {
	Clause
	Tables []Table
}

// A Document is a report as people read it.
type Document struct {
	*Report
	Chapters []Chapter
	// Lines counts those that were read. Cut says that there are more.
	Lines int
	Cut   bool
}

// Read returns the report with at most so many lines of each section, or all for
// zero. Given a section's id, it has only that one.
func (r *Report) Read(ctx context.Context, limit int, only string) (Document, error) {
	if limit > 0 {
		r.batch = limit + 1
	}
	sections := slices.DeleteFunc(r.View.Sections(), func(s Section) bool { return only != "" && s.ID != only })
	tables, err := r.tables(ctx, sections, limit)
	if err != nil {
		return Document{}, err
	}
	d := Document{Report: r}
	for _, table := range tables {
		d.Lines, d.Cut = d.Lines+len(table.Lines), d.Cut || table.Cut
	}
	shownUnder := map[string]string{}
	for _, clause := range r.View.Clauses {
		if chapter := chapterOf(clause, tables, shownUnder); len(chapter.Tables) > 0 {
			d.Chapters = append(d.Chapters, chapter)
		}
	}
	return d, nil
}

// tables reads the last section after the others, since that may be the alarms.
func (r *Report) tables(ctx context.Context, sections []Section, limit int) ([]Table, error) {
	var group errgroup.Group
	group.SetLimit(together)
	tables := make([]Table, len(sections))
	for i, section := range sections {
		if i == len(sections)-1 {
			if err := group.Wait(); err != nil {
				return nil, err
			}
		}
		group.Go(func() (err error) { tables[i], err = r.Table(ctx, section, limit); return err })
	}
	return tables, group.Wait()
}

// errEnough stops a section early.
var errEnough = errors.New("enough lines")

// Table reads at most so many of the lines that the view has of a section, or all for zero.
func (r *Report) Table(ctx context.Context, section Section, limit int) (Table, error) {
	table := Table{Section: section}
	err := r.entries(ctx, section, func(e Entry) error {
		if table.Cut = limit > 0 && len(table.Lines) == limit; table.Cut {
			return errEnough
		}
		table.Lines = append(table.Lines, e.Line)
		return nil
	})
	if errors.Is(err, errEnough) {
		return table, nil
	}
	return table, err
}

// chapterOf notes in shownUnder each table that it shows whole.
func chapterOf(clause Clause, tables []Table, shownUnder map[string]string) Chapter {
	chapter := Chapter{Clause: clause}
	for _, table := range tables {
		switch {
		case slices.Contains(clause.Topics, table.Topic) && shownUnder[table.ID] != "":
			table.Lines, table.Cut, table.ShownUnder = nil, false, shownUnder[table.ID]
		case slices.Contains(clause.Topics, table.Topic):
			shownUnder[table.ID] = clause.Name
		case clause.drawsOn(table.Section):
			table.Lines = slices.DeleteFunc(slices.Clone(table.Lines), func(line Line) bool { return !clause.has(table.Section, line) })
		default:
			continue
		}
		chapter.Tables = append(chapter.Tables, table)
	}
	return chapter
}

// An Entry is a line with its place in the report.
type Entry struct {
	Section string   `json:"section"`
	Clauses []string `json:"clauses"`
	Line
	Links []string `json:"links"`
}

// entries emits each line of a section that the view has, once, however many clauses draw on it.
func (r *Report) entries(ctx context.Context, section Section, emit func(Entry) error) error {
	err := section.lines(r, ctx, func(line Line) error {
		e := Entry{Section: section.ID, Clauses: r.View.clausesOf(section, line), Line: line, Links: []string{}}
		if e.Clauses == nil {
			return nil
		}
		for _, seq := range line.Events {
			e.Links = append(e.Links, fmt.Sprintf("%s/events/%s/%d", r.sources.PublicURL, r.Tenant, seq))
		}
		return emit(e)
	})
	if err != nil {
		return fmt.Errorf("section %s: %w", section.ID, err)
	}
	return nil
}
