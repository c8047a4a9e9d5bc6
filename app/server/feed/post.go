package feed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// longestPause bounds what a receiver can ask for with Retry-After.
const longestPause = time.Hour

// client follows no redirect, which would turn a POST into a GET that loses the event.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// A statusError is an answer other than 2xx.
type statusError struct {
	status     int
	retryAfter time.Duration
}

func (e *statusError) Error() string {
	return fmt.Sprintf("the receiver answered %d %s", e.status, http.StatusText(e.status))
}

// post sends JSON. No error of its holds the address, whose path or query may be a secret.
func post(ctx context.Context, address string, header http.Header, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return withoutAddress(err)
	}
	request.Header = header
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "plumbgate")
	reply, err := client.Do(request)
	if err != nil {
		return withoutAddress(err)
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, 64<<10) // so that the connection can be used again
	switch {
	case reply.StatusCode/100 == 2:
		return nil
	case reply.StatusCode == http.StatusGone:
		// The receiver wants no more. Its operator may yet bring it back.
		return &statusError{reply.StatusCode, longestPause}
	}
	return &statusError{reply.StatusCode, min(retryAfter(reply.Header), longestPause)}
}

func withoutAddress(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// retryAfter reads either form of the header (RFC 9110, section 10.2.3).
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32)
	return time.Duration(seconds) * time.Second
}
