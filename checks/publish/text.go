package publish

import (
	"fmt"
	"strings"

	"github.com/plumbgate/plumbgate/app/server/forge"
	"github.com/plumbgate/plumbgate/checks/render"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// maxText is the tightest forge's limit on a summary or a comment. It counts a summary in bytes.
const maxText = 65535

// checkSummary is the check run's page.
func (r Report) checkSummary() string {
	if r.Judging {
		return fmt.Sprintf("This commit has passed before, on other terms. That does not count for %s, which is being judged.\n", r.pull())
	}
	if r.Failure != "" {
		return r.preface() + r.failureText() + r.footer()
	}
	return r.text(r.preface(), nil, r.Impact.text()+skippedText(r.Verdict.Skipped)+r.footer()+r.checkpoint())
}

// text fits the findings, each with any prose on it, between a top and a bottom.
func (r Report) text(top string, prose map[string]string, bottom string) string {
	notes := map[string]string{}
	for _, f := range r.Verdict.Findings {
		var note []string
		if r.covers(f) {
			note = append(note, "**Accepted** by "+render.Code(r.Accepted[f.Fingerprint])+".\n")
		}
		if refusal, ok := r.Refusals[f.Fingerprint]; ok {
			note = append(note, fmt.Sprintf("**An agent was already refused this** on %s, as %s reported from %s (ledger seq %d).\n",
				refusal.At.Format("2006-01-02 at 15:04 MST"), render.Code(refusal.Actor), render.Code(refusal.Via), refusal.Seq))
		}
		if prose[f.Fingerprint] != "" {
			note = append(note, "> *Model-written, and no part of the verdict:* "+prose[f.Fingerprint]+"\n")
		}
		notes[f.Fingerprint] = strings.Join(note, "\n")
	}
	return top + render.MarkdownWithin(r.Verdict, maxText-len(top)-len(bottom), notes) + bottom
}

// preface tells the reader what the findings alone do not.
func (r Report) preface() string {
	var b strings.Builder
	say := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(&b, "> "+format+"\n\n", args...)
		}
	}
	waiting := r.Conclusion() == forge.ActionRequired
	say(r.Shared, "Several open %ss have this commit, and all get the worst of their results. This is that of %s.", r.Site.PullNoun, r.pull())
	say(r.Ahead, "This is the result of %s, which is ahead in the queue and would be merged with this commit.", r.pull())
	say(r.Failure == "" && !r.Verdict.Governed && !r.Blocks(),
		"The base branch declares no architecture, so nothing is enforced. `plumbgate init` writes one.")
	say(r.Confidential && len(r.Verdict.Findings) > 0,
		"This verdict draws on a private repository that not every reader here may see, so the details are only in the full record.")
	say(r.isAccepted(), "**Accepted** by %s, so the check passes.", render.Code(strings.Join(r.Acceptors(), ", ")))
	say(r.Blocks() && r.Note != "", "**Not accepted:** %s", render.Inert(r.Note))
	say(waiting && !r.Queued, "An approver who had no hand in this change can %s.", HowToAccept(r.Site, "plumbgate accept"))
	b.WriteString(r.awaitedText())
	say(waiting && r.Queued, "Some of these findings were not accepted on %s. Update it from its base branch to review them there.", r.pull())
	return b.String()
}

func (r Report) pull() string { return fmt.Sprint(r.Site.PullSign, r.Pull) }

// HowToAccept completes "An approver can ...", given the words that a comment must start with.
func HowToAccept(site forge.Site, command string) string {
	if site.HasButtons {
		return "press **Accept** on the check run, or comment `" + command + ": REASON`"
	}
	return "comment `" + command + ": REASON`"
}

func (r Report) failureText() string {
	text := "plumbgate could not reach a verdict, so this check cannot pass.\n\n" + render.Fence(r.Failure) + "\nIt keeps trying."
	if r.Site.HasButtons {
		text += " **Re-run** tries again now."
	}
	return text + "\n"
}

// maxInputs keeps a large federation from crowding out the findings.
const maxInputs = 10

func (r Report) footer() string {
	if r.Record.Seq == 0 {
		return ""
	}
	var read strings.Builder
	for _, input := range r.Inputs[:min(len(r.Inputs), maxInputs)] {
		fmt.Fprintf(&read, " · %s at `%.12s`", render.Code(input.Repo), input.Commit)
	}
	if more := len(r.Inputs) - maxInputs; more > 0 {
		fmt.Fprintf(&read, " · and %d more", more)
	}
	return fmt.Sprintf("\n---\n\nCommit `%.12s`%s · ledger seq %d, hash `%s` · [Full record](%s)\n", r.Head, &read, r.Record.Seq, r.Record.Hash, r.Record.URL)
}

const checkpointOpening = "\n<details><summary>Signed checkpoint</summary>\n\n```text\n"

// checkpoint puts a signed copy of the chain's head outside the database.
func (r Report) checkpoint() string {
	return checkpointOpening + r.Record.Checkpoint + "```\n\n</details>\n"
}

// CheckpointIn returns the part of a check's summary that holds its checkpoint, if it has one.
func CheckpointIn(summary string) string {
	at := strings.LastIndex(summary, checkpointOpening)
	if at < 0 {
		return ""
	}
	return summary[at:]
}

// skippedRoom keeps the list of skipped files a small part of a summary.
const skippedRoom = 12 << 10

// skippedText names the changed files that no rule was applied to, and says why.
func skippedText(skipped []fact.Skipped) string {
	if len(skipped) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("\n<details><summary>Skipped files</summary>\n\n")
	for i, file := range skipped {
		if b.Len() > skippedRoom {
			fmt.Fprintf(&b, "- and %d more, in the full record\n", len(skipped)-i)
			break
		}
		fmt.Fprintf(&b, "- %s: %s\n", render.Code(fmt.Sprintf("%.200s", file.Path)), render.Inert(fmt.Sprintf("%.100s", file.Reason)))
	}
	return b.String() + "\n</details>\n"
}

const maxFixed = 20

// fixedText lists what earlier pushes were told and this one is not.
func fixedText(fixed []fact.Finding) string {
	if len(fixed) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("\n### Fixed\n\n")
	for _, f := range fixed[:min(len(fixed), maxFixed)] {
		where := "another repository"
		if f.Repo == "" && f.Path != "" {
			where = render.Code(fmt.Sprintf("%.150s", f.Path))
		}
		fmt.Fprintf(&b, "- ~~%s in %s~~\n", render.Code(fmt.Sprintf("%.100s", f.RuleID)), where)
	}
	if len(fixed) > maxFixed {
		fmt.Fprintf(&b, "- and %d more\n", len(fixed)-maxFixed)
	}
	return b.String()
}
