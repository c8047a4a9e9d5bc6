// Package settings holds everything that an operator can tell the server.
// Each setting is an environment variable and, unless it is secret, a flag.
package settings

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"
)

// Settings configure `plumbgate-server serve`.
type Settings struct {
	Storage `embed:""`

	Listen        string `env:"PLUMBGATE_LISTEN" default:":8080" help:"The host:port to serve HTTP on."`
	PublicURL     string `env:"PLUMBGATE_PUBLIC_URL" help:"The address at which GitHub and people reach this server. Default: the listening address."`
	MetricsListen string `env:"PLUMBGATE_METRICS_LISTEN" help:"The host:port to serve /metrics on. Unset, they are not served."`

	GitHubURL string   `name:"github-url" env:"PLUMBGATE_GITHUB_URL" default:"https://github.com" help:"The root of an Enterprise Server, or of a ghe.com subdomain."`
	Accounts  []string `name:"github-accounts" env:"PLUMBGATE_GITHUB_ACCOUNTS" help:"The accounts to serve, comma-separated. Default: the App's owner."`

	AppID      int64  `env:"PLUMBGATE_APP_ID" help:"The GitHub App's id. Unset, the server uses the App that it set up, or offers to create one."`
	AppKeyFile string `env:"PLUMBGATE_APP_KEY_FILE" help:"The App's private key, in PEM."`
	ClientID   string `env:"PLUMBGATE_CLIENT_ID" help:"The App's OAuth client id, for signing in to the console."`
	// A secret is no flag, because other users can read a command line.
	WebhookSecret Secret `kong:"-"` // PLUMBGATE_WEBHOOK_SECRET
	ClientSecret  Secret `kong:"-"` // PLUMBGATE_CLIENT_SECRET

	GitLab GitLab `embed:""`
	Feed   Feed   `kong:"-"`

	BedrockModel string `env:"PLUMBGATE_BEDROCK_MODEL" help:"The Bedrock model that explains findings, then any TENANT=MODEL, comma-separated. Unset: no prose."`

	CacheMB       int64         `name:"cache-mb" env:"PLUMBGATE_CACHE_MB" default:"10240" help:"The disk that fetched repositories may take, in megabytes."`
	SweepInterval time.Duration `env:"PLUMBGATE_SWEEP_INTERVAL" default:"1m" help:"How often to look for missed deliveries and for pull requests without a result."`
}

// Validate names the first setting that cannot work.
func (s *Settings) Validate() error {
	if _, _, err := net.SplitHostPort(s.Listen); err != nil {
		return fmt.Errorf("PLUMBGATE_LISTEN must be host:port: %w", err)
	}
	if !isWebAddress(s.GitHubURL) {
		return errors.New("PLUMBGATE_GITHUB_URL must be an http or https address")
	}
	if s.PublicURL != "" && !isWebAddress(s.PublicURL) {
		return errors.New("PLUMBGATE_PUBLIC_URL must be an http or https address")
	}
	if s.CacheMB <= 0 {
		return errors.New("PLUMBGATE_CACHE_MB must be above zero")
	}
	if s.SweepInterval < time.Second {
		return errors.New("PLUMBGATE_SWEEP_INTERVAL must be at least 1s")
	}
	return nil
}

// Public is the server's address without a final slash, given where it listens.
func (s *Settings) Public(listening net.Addr) string {
	if s.PublicURL != "" {
		return strings.TrimRight(s.PublicURL, "/")
	}
	host, port, _ := net.SplitHostPort(listening.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port)
}

func isWebAddress(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != "" && parsed.User == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
}
