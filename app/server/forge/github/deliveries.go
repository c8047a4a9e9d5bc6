package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// maxDeliveries is what one sweep reads. Sweeping the repositories finds the rest.
const maxDeliveries = 10000

// A delivery is one attempt to send a webhook. Its repeats share a GUID.
type delivery struct {
	ID          int64     `json:"id"`
	GUID        string    `json:"guid"`
	DeliveredAt time.Time `json:"delivered_at"`
	Redelivery  bool      `json:"redelivery"`
	StatusCode  int       `json:"status_code"`
}

// Redeliver implements [forge.Webhooks].
func (a *App) Redeliver(ctx context.Context, since time.Time) error {
	var recent []delivery
	err := pages(ctx, a.client, "app/hook/deliveries", func(page []delivery) bool {
		for _, attempt := range page {
			if attempt.DeliveredAt.Before(since) {
				return false
			}
			recent = append(recent, attempt)
		}
		return len(recent) < maxDeliveries
	})
	if err != nil {
		return optional(err) // not every GitHub lists them
	}
	for _, id := range failed(recent) {
		if _, err := a.client.do(ctx, http.MethodPost, fmt.Sprintf("app/hook/deliveries/%d/attempts", id), nil, nil); optional(err) != nil {
			return err
		}
	}
	return nil
}

// failed takes attempts newest first, and returns, oldest first, the first
// attempts that no success has followed. So a delivery that can never succeed
// is let go once it is too old to be listed. GitHub's own filter would miss timeouts.
func failed(attempts []delivery) (ids []int64) {
	succeeded := map[string]bool{}
	for _, attempt := range attempts {
		succeeded[attempt.GUID] = succeeded[attempt.GUID] || attempt.StatusCode/100 == 2
	}
	for _, attempt := range slices.Backward(attempts) {
		if !attempt.Redelivery && !succeeded[attempt.GUID] {
			ids = append(ids, attempt.ID)
		}
	}
	return ids
}
