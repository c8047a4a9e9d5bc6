// Package forge is what the server needs from a code host, in terms that fit
// both GitHub and GitLab. Features import this package and never an adapter.
//
// It has five parts: events ([Webhooks]), reading ([Reader]), publishing
// ([Publisher]), people ([People], [SignIn]) and errors ([ErrUnavailable] and
// its kin). Where the hosts use different words, it takes GitHub's:
//
//	here           GitHub                  GitLab
//	installation   the App on an account   a top-level group
//	repository     a repository            a project
//	pull           a pull request          a merge request
//	check          a check run             a commit status
//	merge group    a merge queue's entry   a merge train's car
//
// Every implementation is safe for concurrent use.
package forge

import (
	"context"
	"fmt"
	"net/url"
)

// A Forge is one code host, reached with the server's own credentials.
type Forge interface {
	Site() Site
	Webhooks
	SignIn

	// Serves reports whether the operator lets the server work for an account.
	Serves(ctx context.Context, account Account) (bool, error)
	// Installations lists those that the credentials reach, served or not. With
	// an error it still returns the ones that it could read.
	Installations(ctx context.Context) ([]Installation, error)
	// Client returns the client of one installation. It calls nothing yet.
	Client(installation int64) Client
}

// A Client acts for one installation.
type Client interface {
	// Repositories lists all that the installation can read, archived ones too. Complete
	// says that it can read all of the account's, so that any other is gone.
	Repositories(ctx context.Context) (repos []Repository, complete bool, err error)
	// Repository finds one by its full name. A former name may be redirected, so
	// compare the name that comes back.
	Repository(ctx context.Context, fullName string) (Repository, error)
	// Repo returns the client of one repository. It calls nothing yet.
	Repo(Repository) Repo
	// ForgetToken is told of a failure that a cached credential may be to blame for.
	ForgetToken()
}

// A Repo is the client of one repository.
type Repo interface {
	Reader
	Publisher
	People
}

// An Installation is the server's access to one account and its repositories.
type Installation struct {
	ID        int64   `json:"id"`
	Account   Account `json:"account"`
	Suspended bool    `json:"suspended,omitempty"`
}

// A Repository is known by its id, since names change.
type Repository struct {
	ID int64 `json:"id"`
	// FullName is the account's login, a slash, and the name within the account.
	// That name has slashes of its own in a GitLab subgroup.
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch,omitempty"`
	CloneURL      string `json:"clone_url,omitempty"`
	// Private is false only if anyone at all can read it.
	Private  bool `json:"private,omitempty"`
	Archived bool `json:"archived,omitempty"`
}

// IDRange is how many ids each forge has for its installations, their accounts
// and their repositories. Adapters add [Site.FirstID] to the host's own, so one
// column holds the ids of every forge: GitLab's project 42 is 1000000000000042.
// People's ids are left as they are, since policies name them.
const IDRange = 1_000_000_000_000_000

// A Site says where a forge is, and what it calls things.
type Site struct {
	// Name is "GitHub" or "GitLab".
	Name string
	// URL is the root of its pages, with no final slash.
	URL string
	// FirstID is a multiple of [IDRange]. It is stored, and so never changes.
	FirstID int64
	// AppID goes into the markers of our comments, where two Apps could share a repository.
	AppID int64
	// CentralRepo names the repository that holds an account's policy.
	CentralRepo string
	// HasButtons is false where a check cannot offer a [Button].
	HasButtons bool
	// ResolvesThreads is false where we may not resolve a [Thread].
	ResolvesThreads bool
	// PullNoun is "pull request" or "merge request". PullSign goes before its number.
	PullNoun, PullSign string
	// PullPath, CommitPath and FilePath follow a repository's name in an address.
	PullPath, CommitPath, FilePath string
}

// Owns reports whether the id of an installation or a repository is this site's.
func (s Site) Owns(id int64) bool { return s.FirstID <= id && id < s.FirstID+IDRange }

// RepoURL is the address of a repository's page.
func (s Site) RepoURL(fullName string) string { return s.URL + "/" + escapePath(fullName) }

// PullURL is the address of a pull request's page.
func (s Site) PullURL(fullName string, number int) string {
	return fmt.Sprintf("%s/%s/%d", s.RepoURL(fullName), s.PullPath, number)
}

// CommitURL is the address of a commit's page.
func (s Site) CommitURL(fullName, commit string) string {
	return s.RepoURL(fullName) + "/" + s.CommitPath + "/" + url.PathEscape(commit)
}

// FileURL is the address of a file at a commit.
func (s Site) FileURL(fullName, commit, path string) string {
	return s.RepoURL(fullName) + "/" + s.FilePath + "/" + url.PathEscape(commit) + "/" + escapePath(path)
}

func escapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }

// A Set is the forges that one server works for.
type Set []Forge

// Of returns the forge of an installation's or a repository's id. It is nil if
// the server is not set up for that forge.
func (s Set) Of(id int64) Forge {
	for _, f := range s {
		if f.Site().Owns(id) {
			return f
		}
	}
	return nil
}
