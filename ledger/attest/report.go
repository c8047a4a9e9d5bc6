package attest

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/plumbgate/plumbgate/ledger/chain"
)

// A report carries its signature in its last line, so that one file is all that
// changes hands. In a CSV file:
//
//	signature,,,,,,plumbgate-signature:eyJwYXlsb2FkVHlwZSI6...,,,,
//
// The text after the marker is an envelope in base64. Its statement's subject is
// the SHA-256 of the whole file without that text.
const (
	marker     = "plumbgate-signature:"
	reportType = "https://github.com/plumbgate/plumbgate/report/v1"
	// maxReportLine is far above the longest line that a report has.
	maxReportLine = 64 << 20
)

// ErrUnsigned means that a file's last line holds no signature.
var ErrUnsigned = errors.New("its last line holds no signature")

// A Report says what a report's file is.
type Report struct {
	Tenant string `json:"tenant"`
	// From and To are UTC days, and both are included.
	From     string    `json:"from"`
	To       string    `json:"to"`
	View     string    `json:"view"`
	Produced time.Time `json:"produced"`
	// Checkpoint is for the last event that the report could draw on.
	Checkpoint string `json:"checkpoint"`
	// Key and Certificate are set in signing.
	Key         chain.PublicKey    `json:"key"`
	Certificate *chain.Certificate `json:"key_certificate,omitempty"`
}

func (r Report) signedBy() (credential, time.Time) {
	return credential{r.Key, r.Certificate}, r.Produced
}

// A ReportWriter passes a report's text on, and ends it with a signature. The
// text must have no carriage return, nor a byte order mark of its own.
type ReportWriter struct {
	out    io.Writer
	sum    hash.Hash
	signer *chain.Signer
	report Report
}

// NewReportWriter starts a signed file.
func NewReportWriter(w io.Writer, signer *chain.Signer, report Report) *ReportWriter {
	report.Key, report.Certificate = signer.Key(), signer.Certificate()
	return &ReportWriter{w, sha256.New(), signer, report}
}

func (w *ReportWriter) Write(text []byte) (int, error) {
	w.sum.Write(text)
	return w.out.Write(text)
}

// Sign writes the last line: the signature, between two texts that make it valid in the file's format.
func (w *ReportWriter) Sign(before, after string) error {
	fmt.Fprintln(w.sum, before+marker+after)
	envelope, err := seal(w.signer, resource{Digest: digest{SHA256: fmt.Sprintf("%x", w.sum.Sum(nil))}}, reportType, w.report)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(w.out, before+marker+base64.StdEncoding.EncodeToString(envelope)+after)
	return err
}

// VerifyReport checks what a [ReportWriter] wrote, which may since have got other
// line ends or blank lines at its end. With no trusted key, any signer will do.
func VerifyReport(r io.Reader, trusted []chain.PublicKey) (Verified, error) {
	sum := sha256.New()
	last, err := allButLastLine(sum, r)
	if err != nil {
		return Verified{}, err
	}
	before, rest, isSigned := bytes.Cut(last, []byte(marker))
	if !isSigned {
		return Verified{}, ErrUnsigned
	}
	after := bytes.TrimLeft(rest, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=")
	fmt.Fprintf(sum, "%s%s%s\n", before, marker, after)
	envelope, err := base64.StdEncoding.Strict().DecodeString(string(rest[:len(rest)-len(after)]))
	if err != nil {
		return Verified{}, broken("its signature cannot be read")
	}
	o, err := open[Report](envelope, reportType, trusted)
	if err != nil {
		return Verified{}, err
	}
	if !o.isAsWritten {
		return Verified{}, broken("its signature was edited")
	}
	if o.subject.Digest.SHA256 != fmt.Sprintf("%x", sum.Sum(nil)) {
		return Verified{}, broken("it is not the text that was signed: it was edited, or saved again by a spreadsheet or a browser")
	}
	p := o.predicate
	description := fmt.Sprintf("the report %q from %q to %q, produced at %s", p.View, p.From, p.To, p.Produced.Format(time.RFC3339))
	return verified(o.signer, description, p.Checkpoint)
}

// allButLastLine copies lines, each ending in a line feed, and returns the last that is not empty instead.
func allButLastLine(w io.Writer, r io.Reader) (last []byte, err error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxReportLine)
	var lineEnds []byte // those since the last text
	for lines.Scan() {
		if line := lines.Bytes(); len(line) > 0 {
			if _, err := w.Write(append(last, lineEnds...)); err != nil {
				return nil, err
			}
			last, lineEnds = append(last[:0], line...), lineEnds[:0]
		}
		lineEnds = append(lineEnds, '\n')
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, ErrUnsigned
	}
	return last, lines.Err()
}
