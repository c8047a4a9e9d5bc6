package github

import (
	"strings"
	"time"
)

// An Account is a user, a bot or an organisation.
type Account struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type,omitempty"`
}

// IsBot reports whether the account belongs to an App rather than a person.
func (a Account) IsBot() bool {
	return a.Type == "Bot" || strings.HasSuffix(a.Login, "[bot]")
}

// Is reports whether login names this account. Logins ignore case.
func (a Account) Is(login string) bool {
	return login != "" && strings.EqualFold(a.Login, login)
}

// An Install describes an installation. Most events give only its id.
type Install struct {
	ID          int64   `json:"id"`
	Account     Account `json:"account"`
	SuspendedAt *string `json:"suspended_at,omitempty"`
}

// A Repository is known by its id, since names change.
type Repository struct {
	ID            int64   `json:"id"`
	FullName      string  `json:"full_name"`
	Owner         Account `json:"owner"`
	Private       bool    `json:"private"`
	Archived      bool    `json:"archived"`
	DefaultBranch string  `json:"default_branch"`
	CloneURL      string  `json:"clone_url"`
}

// A Pull is a pull request.
type Pull struct {
	Number    int       `json:"number"`
	Title     string    `json:"title"`
	State     string    `json:"state"`
	User      Account   `json:"user"`
	Assignees []Account `json:"assignees"`
	// RequestedReviewers have been asked for a review, and have not given it.
	RequestedReviewers []Account `json:"requested_reviewers"`
	Head               Ref       `json:"head"`
	// Base.SHA is some past tip of the base branch: never judge against it.
	Base Ref `json:"base"`
	// Stack is set for a native stack, and its Base is the final target.
	Stack *struct {
		Base Ref `json:"base"`
	} `json:"stack"`
	Commits   int        `json:"commits"`
	CreatedAt *time.Time `json:"created_at"`

	Merged         bool       `json:"merged"`
	MergedAt       *time.Time `json:"merged_at"`
	MergedBy       Account    `json:"merged_by"`
	MergeCommitSHA string     `json:"merge_commit_sha"`
}

// IsClosed reports whether the pull request is merged or abandoned.
func (p Pull) IsClosed() bool { return p.State == "closed" }

// IsMerged also holds in a listing, which has only the time of the merge.
func (p Pull) IsMerged() bool { return p.Merged || p.MergedAt != nil }

// Target is the branch whose required checks the pull request is held to.
func (p Pull) Target() string {
	if p.Stack != nil && p.Stack.Base.Ref != "" {
		return p.Stack.Base.Ref
	}
	return p.Base.Ref
}

// A Ref is one end of a pull request. Repo is empty for a deleted fork.
type Ref struct {
	Ref  string     `json:"ref"`
	SHA  string     `json:"sha"`
	Repo Repository `json:"repo"`
}

// A Branch is a branch as it is now.
type Branch struct {
	Commit struct {
		SHA string `json:"sha"`
	} `json:"commit"`
	Protected  bool `json:"protected"`
	Protection struct {
		Required struct {
			Level    string          `json:"enforcement_level"`
			Contexts []string        `json:"contexts"`
			Checks   []RequiredCheck `json:"checks"`
		} `json:"required_status_checks"`
	} `json:"protection"`
}

// A Commit is a commit with the accounts that GitHub matched to its addresses.
type Commit struct {
	SHA       string  `json:"sha"`
	Author    Account `json:"author"`
	Committer Account `json:"committer"`
	Parents   []struct {
		SHA string `json:"sha"`
	} `json:"parents"`
	Commit struct {
		Message   string   `json:"message"`
		Author    Identity `json:"author"`
		Committer Identity `json:"committer"`
	} `json:"commit"`
}

// A Review is one person's or bot's review of a commit of a pull request.
type Review struct {
	User      Account   `json:"user"`
	State     string    `json:"state"`
	Commit    string    `json:"commit_id"`
	Submitted time.Time `json:"submitted_at"`
}

// An Identity is a name and an address, as git and a public profile have them.
type Identity struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}

// A Delivery is one attempt to send a webhook. Its repeats share a GUID.
type Delivery struct {
	ID          int64     `json:"id"`
	GUID        string    `json:"guid"`
	DeliveredAt time.Time `json:"delivered_at"`
	Redelivery  bool      `json:"redelivery"`
	StatusCode  int       `json:"status_code"`
}
