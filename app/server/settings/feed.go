package settings

import (
	"encoding/base64"
	"errors"
	"net/url"
	"os"
	"strings"
)

// Feed says where the ledger's events are posted. An address may hold a token, so each is a secret.
type Feed struct {
	URL Secret // PLUMBGATE_FEED_URL
	// Keys are the decoded secrets of PLUMBGATE_FEED_SECRET. There are two while one replaces the other.
	Keys     [][]byte
	SlackURL Secret // PLUMBGATE_SLACK_WEBHOOK_URL
}

// shortestFeedKey is the least that Standard Webhooks allows, in bytes.
const shortestFeedKey = 24

// Load reads the settings from the environment, and names the first that cannot work.
func (f *Feed) Load() error {
	*f = Feed{URL: Secret(os.Getenv("PLUMBGATE_FEED_URL")), SlackURL: Secret(os.Getenv("PLUMBGATE_SLACK_WEBHOOK_URL"))}
	for secret := range strings.FieldsSeq(os.Getenv("PLUMBGATE_FEED_SECRET")) {
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
		if err != nil || len(key) < shortestFeedKey {
			return errors.New(`PLUMBGATE_FEED_SECRET must be whsec_ and the base64 of at least 24 random bytes, as from: echo "whsec_$(openssl rand -base64 32)"`)
		}
		f.Keys = append(f.Keys, key)
	}
	switch {
	case (f.URL == "") != (f.Keys == nil):
		return errors.New("set both PLUMBGATE_FEED_URL and PLUMBGATE_FEED_SECRET, or neither")
	case f.URL != "" && !isReceiver(f.URL):
		return errors.New("PLUMBGATE_FEED_URL must be an http or https address")
	case f.SlackURL != "" && !isReceiver(f.SlackURL):
		return errors.New("PLUMBGATE_SLACK_WEBHOOK_URL must be an http or https address")
	}
	return nil
}

// isReceiver allows a user and password in the address, which are sent as basic authentication.
func isReceiver(address Secret) bool {
	parsed, err := url.Parse(string(address))
	if err != nil {
		return false
	}
	parsed.User = nil
	return isWebAddress(parsed.String())
}
