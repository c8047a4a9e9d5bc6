package mirror

import (
	"context"
	"os"
	"strings"
)

// Branches gives the commit of each of a remote's branches, by name. It fetches nothing.
func (m *Mirror) Branches(ctx context.Context, remote Remote) (map[string]string, error) {
	config, err := remote.config(ctx)
	if err != nil {
		return nil, err
	}
	listing, err := run(ctx, os.DevNull, config, "ls-remote", "--heads", "--", remote.URL)
	if err != nil {
		return nil, err
	}
	tips := map[string]string{}
	for line := range strings.Lines(listing) {
		if commit, branch, ok := strings.Cut(strings.TrimSpace(line), "\trefs/heads/"); ok {
			tips[branch] = commit
		}
	}
	return tips, nil
}
