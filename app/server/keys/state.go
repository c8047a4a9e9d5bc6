package keys

import "time"

const (
	day = 24 * time.Hour
	// DefaultDays is how long a key lasts unless its issuer says otherwise.
	DefaultDays = 90
	// MostDays is the longest that a key can last.
	MostDays = 730
	// ExpiryNotice is how long before a key or a waiver expires that people are warned.
	ExpiryNotice = 14 * day
)

// A State says whether a key works.
type State string

// The states. A key that is expiring still works.
const (
	StateActive   State = "active"
	StateExpiring State = "expiring"
	StateExpired  State = "expired"
	StateRevoked  State = "revoked"
)

// State is the key's at a time.
func (k *Key) State(now time.Time) State {
	switch {
	case k.RevokedAt != nil:
		return StateRevoked
	case k.ExpiresAt == nil:
		return StateActive
	case !now.Before(*k.ExpiresAt):
		return StateExpired
	// A key that was issued for a few days is not expiring from its first minute.
	case k.ExpiresAt.Sub(now) <= min(ExpiryNotice, k.ExpiresAt.Sub(k.IssuedAt)/2):
		return StateExpiring
	}
	return StateActive
}
