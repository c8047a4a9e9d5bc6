package report

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/plumbgate/plumbgate/ledger/attest"
)

// jsonFormat is the version of the JSON form.
const jsonFormat = 1

// FileName is the name of the report's export in a format.
func (r *Report) FileName(format string) string {
	return fmt.Sprintf("%s-%s-%s-%s.%s", r.Tenant, r.View.ID, day(r.From), day(r.LastDay()), format)
}

// Signed starts a file of the report that "plumbgate verify" can check.
func (r *Report) Signed(w io.Writer) *attest.ReportWriter {
	return r.sources.Ledger.SignReport(w, attest.Report{
		Tenant: r.Tenant, From: day(r.From), To: day(r.LastDay()), View: r.View.ID, Produced: r.Produced, Checkpoint: r.Checkpoint,
	})
}

// allEntries emits the lines as they are read, so that an export takes little memory.
func (r *Report) allEntries(ctx context.Context, emit func(Entry) error) error {
	for _, section := range r.View.Sections() {
		if err := r.entries(ctx, section, emit); err != nil {
			return err
		}
	}
	return nil
}

// JSON writes the report as one signed object.
func (r *Report) JSON(ctx context.Context, w io.Writer) error {
	head, err := json.Marshal(struct {
		Format     int       `json:"format"`
		Tenant     string    `json:"tenant"`
		From       string    `json:"from"`
		To         string    `json:"to"`
		Produced   time.Time `json:"produced"`
		Checkpoint string    `json:"checkpoint"`
		Notice     string    `json:"notice"`
		View       View      `json:"view"`
		Totals     Totals    `json:"totals"`
	}{jsonFormat, r.Tenant, day(r.From), day(r.LastDay()), r.Produced, r.Checkpoint, Disclaimer, r.View, r.Totals()})
	if err != nil {
		return err
	}
	file := r.Signed(w)
	if _, err := fmt.Fprintf(file, `%s,"lines":[`, head[:len(head)-1]); err != nil {
		return err
	}
	separator := "\n"
	err = r.allEntries(ctx, func(e Entry) error {
		line, err := json.Marshal(e)
		if err == nil {
			_, err = fmt.Fprintf(file, "%s%s", separator, line)
		}
		separator = ",\n"
		return err
	})
	if err != nil {
		return err
	}
	if _, err := io.WriteString(file, "\n],\n"); err != nil {
		return err
	}
	return file.Sign(`"signature":"`, `"}`)
}
