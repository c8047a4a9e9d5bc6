package github

import (
	"cmp"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/server/forge"
)

// These are the few fields of GitHub's objects that are read, each with its neutral form.

type account struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type"`
}

func (a account) neutral() forge.Account {
	return forge.Account{ID: a.ID, Login: a.Login, Bot: a.Type == "Bot" || isBotLogin(a.Login)}
}

func isBotLogin(login string) bool { return strings.HasSuffix(login, "[bot]") }

// An install describes an installation. Most events give only its id.
type install struct {
	ID          int64   `json:"id"`
	Account     account `json:"account"`
	SuspendedAt *string `json:"suspended_at"`
}

func (i install) neutral() forge.Installation {
	return forge.Installation{ID: i.ID, Account: i.Account.neutral(), Suspended: i.SuspendedAt != nil}
}

type repository struct {
	ID            int64   `json:"id"`
	FullName      string  `json:"full_name"`
	Owner         account `json:"owner"`
	Private       bool    `json:"private"`
	Archived      bool    `json:"archived"`
	DefaultBranch string  `json:"default_branch"`
	CloneURL      string  `json:"clone_url"`
}

func (r repository) neutral() forge.Repository {
	return forge.Repository{ID: r.ID, FullName: r.FullName, DefaultBranch: r.DefaultBranch, CloneURL: r.CloneURL, Private: r.Private, Archived: r.Archived}
}

type pull struct {
	Number    int       `json:"number"`
	Title     string    `json:"title"`
	State     string    `json:"state"`
	Draft     bool      `json:"draft"`
	User      account   `json:"user"`
	Assignees []account `json:"assignees"`
	Reviewers []account `json:"requested_reviewers"`
	Head      ref       `json:"head"`
	// Base.SHA is some past tip of the base branch: never judge against it.
	Base ref `json:"base"`
	// Stack is set for a native stack, and its Base is the final target.
	Stack struct {
		Base ref `json:"base"`
	} `json:"stack"`
	Commits   int       `json:"commits"`
	CreatedAt time.Time `json:"created_at"`

	// A listing has neither count.
	Comments       *int `json:"comments"`
	ReviewComments *int `json:"review_comments"`

	// A listing has only the time of a merge.
	Merged      bool      `json:"merged"`
	MergedAt    time.Time `json:"merged_at"`
	MergedBy    account   `json:"merged_by"`
	MergeCommit string    `json:"merge_commit_sha"`
}

// A ref is one end of a pull request. Repo is empty for a deleted fork.
type ref struct {
	Ref  string     `json:"ref"`
	SHA  string     `json:"sha"`
	Repo repository `json:"repo"`
}

func (p pull) neutral() forge.Pull {
	neutral := forge.Pull{
		Number: p.Number, Title: p.Title, Author: p.User.neutral(), CreatedAt: p.CreatedAt, Draft: p.Draft,
		Assignees: convert(p.Assignees, account.neutral), Reviewers: convert(p.Reviewers, account.neutral),
		Repository: p.Base.Repo.neutral(), Head: p.Head.SHA, BaseRef: cmp.Or(p.Stack.Base.Ref, p.Base.Ref), Commits: p.Commits,
		Closed: p.State == "closed", Merged: p.Merged || !p.MergedAt.IsZero(), MergedAt: p.MergedAt, MergedBy: p.MergedBy.neutral(),
	}
	if p.Head.Repo.ID == p.Base.Repo.ID {
		neutral.HeadRef = p.Head.Ref
	}
	if p.Comments != nil && p.ReviewComments != nil {
		neutral.Uncommented = *p.Comments+*p.ReviewComments == 0
	}
	if neutral.Merged { // until then it names a trial merge
		neutral.MergeCommit = p.MergeCommit
	}
	return neutral
}

// isInto is false for a pull request that goes into a fork of the repository.
func (p pull) isInto(repo int64) bool { return p.Base.Repo.ID == 0 || p.Base.Repo.ID == repo }

// A commit has the accounts that GitHub matched to its addresses.
type commit struct {
	SHA       string  `json:"sha"`
	Author    account `json:"author"`
	Committer account `json:"committer"`
	Parents   []ref   `json:"parents"`
	Commit    struct {
		Message   string         `json:"message"`
		Author    forge.Identity `json:"author"`
		Committer forge.Identity `json:"committer"`
	} `json:"commit"`
}

func (c commit) neutral() forge.Commit {
	return forge.Commit{
		ID: c.SHA, Parents: convert(c.Parents, func(parent ref) string { return parent.SHA }), Message: c.Commit.Message,
		Author:    forge.Signature{Identity: c.Commit.Author, Account: c.Author.neutral()},
		Committer: forge.Signature{Identity: c.Commit.Committer, Account: c.Committer.neutral()},
	}
}

// A move is one entry of a repository's activity.
type move struct {
	Before string    `json:"before"`
	After  string    `json:"after"`
	Time   time.Time `json:"timestamp"`
	Type   string    `json:"activity_type"`
	Actor  account   `json:"actor"`
}

func (m move) neutral(branch string) forge.Move {
	return forge.Move{
		BranchMoved: branchMoved(branch, m.Before, m.After, m.Type == "force_push"),
		Time:        m.Time, By: m.Actor.neutral(), ByMerge: m.Type == "pr_merge" || m.Type == "merge_queue_merge",
	}
}

// branchMoved drops the zeros that stand for a branch before it exists, and after.
func branchMoved(branch, before, after string, forced bool) forge.BranchMoved {
	present := func(id string) string {
		if strings.Trim(id, "0") == "" {
			return ""
		}
		return id
	}
	return forge.BranchMoved{Branch: branch, Before: present(before), After: present(after), Forced: forced}
}

type review struct {
	ID        int64     `json:"id"`
	User      account   `json:"user"`
	State     string    `json:"state"`
	Body      string    `json:"body"`
	Commit    string    `json:"commit_id"`
	Submitted time.Time `json:"submitted_at"`
}

func (r review) neutral() forge.Review {
	return forge.Review{ID: r.ID, By: r.User.neutral(), State: forge.ReviewState(strings.ToLower(r.State)), Body: r.Body, Commit: r.Commit, At: r.Submitted}
}

// A comment is on a pull request as a whole, or on a line of it.
type comment struct {
	ID      int64     `json:"id"`
	Body    string    `json:"body"`
	User    *account  `json:"user"`
	App     appRef    `json:"performed_via_github_app"`
	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
	// URL is that of its page, which alone tells a pull request's from an issue's.
	URL string `json:"html_url"`

	Review  int64  `json:"pull_request_review_id"`
	ReplyTo int64  `json:"in_reply_to_id"`
	Path    string `json:"path"`
	// Line is that of the reviewed commit.
	Line int    `json:"original_line"`
	Side string `json:"side"`
	// Subject is "file" for a comment on no line.
	Subject string `json:"subject_type"`
}

type appRef struct {
	ID int64 `json:"id"`
}
