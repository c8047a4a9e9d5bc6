package outbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"time"

	"github.com/plumbgate/plumbgate/app/program"
)

const (
	sendTimeout = 30 * time.Second
	// patience is how often a sender waits out the server's rate limit for one report.
	patience = 10
	pause    = time.Second
)

// startSender runs the client's report command, which outlives us.
func (o *Outbox) startSender(client string) error {
	sender := exec.Command(client, "report", "--no-wait")
	sender.Dir = o.spool
	sender.Env = append(sender.Environ(), serverVariable+"="+o.Server, keyVariable+"="+o.key)
	return program.Detach(sender)
}

// A Tally says what became of the reports that left the spool.
type Tally struct {
	Sent int
	// Refused holds the server's reason for each that it will never take.
	Refused []string
}

// Flush sends what waits, and stops at the first failure that may pass. If
// another sender is at work it waits for that one, or else leaves it the rest.
func (o *Outbox) Flush(ctx context.Context, wait bool) (tally Tally, err error) {
	o.trim()
	// It looks again after each lease, for reports whose own sender found that taken.
	for lease := o.lease(); err == nil && len(o.Waiting()) > 0; {
		switch {
		case lease.take():
			err = o.sendAll(ctx, lease, &tally)
		case wait:
			err = sleep(ctx, pause/10)
		default:
			return tally, nil
		}
	}
	return tally, err
}

func (o *Outbox) sendAll(ctx context.Context, lease lease, tally *Tally) error {
	defer lease.release()
	for _, name := range o.Waiting() {
		lease.renew()
		report, err := os.ReadFile(name)
		if err == nil {
			err = o.send(ctx, report, tally)
		}
		if err == nil {
			err = os.Remove(name)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// send returns nil once there is no use in keeping the report.
func (o *Outbox) send(ctx context.Context, report []byte, tally *Tally) error {
	for attempt := 0; ; attempt++ {
		status, said, err := o.post(ctx, report)
		switch {
		case err != nil:
			return err
		case status == http.StatusCreated: // a portal's or a proxy's 200 is no receipt
			tally.Sent++
			return nil
		case status == http.StatusUnprocessableEntity, status == http.StatusRequestEntityTooLarge:
			tally.Refused = append(tally.Refused, said)
			return nil
		case status != http.StatusTooManyRequests || attempt == patience:
			return fmt.Errorf("%s answered %d: %q", o.Server, status, said)
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func (o *Outbox) post(ctx context.Context, report []byte) (status int, said string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, o.Server+Route, bytes.NewReader(report))
	if err != nil {
		return 0, "", err
	}
	request.Header.Set("Authorization", "Bearer "+o.key)
	request.Header.Set("Content-Type", "application/json")
	// A redirect would take the snapshot to an address that the user never named.
	client := http.Client{Timeout: sendTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(io.LimitReader(reply.Body, 300))
	return reply.StatusCode, string(bytes.TrimSpace(text)), err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
