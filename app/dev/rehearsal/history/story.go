package history

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/plumbgate/plumbgate/app/dev/anyforge"
	"github.com/plumbgate/plumbgate/app/dev/githost"
	"github.com/plumbgate/plumbgate/engine/policy"
)

// The repositories.
const (
	central    = policy.CentralRepo
	storefront = "storefront"
	orders     = "orders-service"
	payments   = "payments-service"
	inventory  = "inventory-service"
)

// Lines of the central config that come and go.
const (
	storefrontObserved = "rollout: {storefront: observe}\n"
	hostsOnlyWarn      = "rules: {AR-NET-001: warning}\n"
)

const (
	architecture = "docs/shop.calm.json"
	pciDSS       = `"controls": {"pci-dss": {"description": "The shop takes cards.", "requirements": [
    {"requirement-url": "plumbgate:control", "config-url": "plumbgate:pci-dss"}
  ]}},
  `
)

type episode struct {
	daysAgo int
	play    func(context.Context, *account)
}

var episodes = []episode{
	{84, leakThenFix("refunds", "Trace refunds")},
	{77, func(ctx context.Context, a *account) {
		a.open(ctx, storefront, "Count page views", "src/views.ts", fetches("countView", "https://collect.pagetally.io/hit")).merge(ctx)
	}},
	{70, func(ctx context.Context, a *account) {
		a.configure(ctx, "Enforce the policy on the storefront", storefrontObserved, "").accept(ctx, "three weeks of observing raised no false alarm").merge(ctx)
	}},
	{63, func(ctx context.Context, a *account) {
		a.open(ctx, payments, "Convert currencies at the day's rate", "rates.go", gets("rates", "https://api.dailyrates.io/eur")).
			accept(ctx, "the vendor gets no customer data").merge(ctx)
	}},
	{56, func(ctx context.Context, a *account) {
		a.open(ctx, orders, "Read stock straight from its database", "src/stock.py", reads("inventory-db")).expectBlocked(true).Close()
		a.wait(ctx)
	}},
	{49, func(ctx context.Context, a *account) {
		text := strings.Replace(a.files[central][architecture], `"nodes"`, pciDSS+`"nodes"`, 1)
		a.open(ctx, central, "Adopt the PCI DSS pack", architecture, text).accept(ctx, "agreed with the assessor").merge(ctx)
	}},
	{41, leakThenFix("invoices", "Trace invoices")},
	{34, func(ctx context.Context, a *account) {
		a.configure(ctx, "Only warn of unknown hosts during the move", "", hostsOnlyWarn).accept(ctx, "for the week of the move").merge(ctx)
	}},
	{31, func(ctx context.Context, a *account) {
		a.open(ctx, storefront, "Serve images from the new host", "src/images.ts", fetches("image", "https://img.edgeshelf.io/catalog")).merge(ctx)
	}},
	{27, func(ctx context.Context, a *account) {
		a.configure(ctx, "Review unknown hosts again", hostsOnlyWarn, "").accept(ctx, "the move is over").merge(ctx)
	}},
	{22, func(ctx context.Context, a *account) {
		a.open(ctx, orders, "Hotfix: find the trades that fail at checkout", "src/checkout.py", logs("trade.tax_id")).bypass(ctx)
	}},
	{20, func(ctx context.Context, a *account) {
		a.open(ctx, orders, "Take the tax id out of the checkout's log", "src/checkout.py", logs("trade.id")).merge(ctx)
	}},
	{16, func(ctx context.Context, a *account) {
		waiver := fmt.Sprintf("waivers:\n  - {rule: AR-CTRL-DB-BOUNDARY-001, repo: %s, path: src/reconcile.py, reason: Until payments has an API for it, expires: %s}\n",
			orders, time.Now().AddDate(0, 0, 21).Format(time.DateOnly))
		a.configure(ctx, "Let orders reconcile against the payments database", "", waiver).accept(ctx, "read-only, and it ends next month").merge(ctx)
		a.open(ctx, orders, "Reconcile trades with charges", "src/reconcile.py", reads("payments-db")).merge(ctx)
	}},
	{12, leakThenFix("returns", "Trace returns")},
	{9, func(ctx context.Context, a *account) {
		a.repos[inventory].Push(githost.DefaultBranch, anyforge.Change{By: a.Owner, Message: "Note who is on call", Files: githost.Files{"ONCALL.md": "Page the stock team.\n"}})
		a.wait(ctx)
	}},
	{5, leakThenFix("exports", "Trace exports")},
	{3, func(ctx context.Context, a *account) {
		a.open(ctx, payments, "Send receipts by text message", "receipts.go", gets("sendReceipt", "https://api.textline.io/send")).expectBlocked(true)
	}},
	{1, func(ctx context.Context, a *account) {
		a.open(ctx, orders, "Trace disputed trades", "src/disputes.py", logs("trade.tax_id")).expectBlocked(true)
	}},
}

// routine spreads n uneventful changes over the days, unevenly.
func routine(n int) (story []episode) {
	kinds := []struct{ repo, title, path, text string }{
		{storefront, "Show %d products on a page", "src/paging.ts", "export const pageSize = %d;\n"},
		{orders, "Keep carts for %d days", "src/carts.py", "CART_DAYS = %d\n"},
		{payments, "Give a charge %d seconds", "timeouts.go", "package main\n\nconst chargeSeconds = %d\n"},
		{inventory, "Reorder at %d units", "src/main/java/shop/inventory/Reorder.java", "package shop.inventory;\n\nclass Reorder {\n  static final int AT = %d;\n}\n"},
	}
	for i := range n {
		kind := kinds[i%len(kinds)]
		story = append(story, episode{1 + i*i*(Days-2)/(n*n), func(ctx context.Context, a *account) {
			a.open(ctx, kind.repo, fmt.Sprintf(kind.title, 10+i), kind.path, fmt.Sprintf(kind.text, 10+i)).merge(ctx)
		}})
	}
	return story
}

func leakThenFix(module, title string) func(context.Context, *account) {
	return func(ctx context.Context, a *account) {
		a.open(ctx, orders, title, "src/"+module+".py", logs("trade.tax_id")).expectBlocked(true).
			revise(ctx, "Log the trade's id instead", logs("trade.id")).merge(ctx)
	}
}

// configure proposes to take one text out of the central config, and to add another.
func (a *account) configure(ctx context.Context, title, removed, added string) *change {
	return a.open(ctx, central, title, policy.ConfigPath, strings.Replace(a.files[central][policy.ConfigPath], removed, "", 1)+added)
}

func logs(value string) string {
	return fmt.Sprintf("import logging\n\nlogger = logging.getLogger(__name__)\n\n\ndef trace(trade):\n    logger.info(\"handling %%s\", %s)\n", value)
}

func reads(database string) string {
	return fmt.Sprintf("import psycopg\n\n\ndef connect():\n    return psycopg.connect(\"postgresql://orders@%s:5432/main?sslmode=require\")\n", database)
}

func gets(function, url string) string {
	return fmt.Sprintf("package main\n\nimport \"net/http\"\n\nfunc %s() (*http.Response, error) {\n\treturn http.Get(%q)\n}\n", function, url)
}

func fetches(function, url string) string {
	return fmt.Sprintf("export function %s() {\n  return fetch(%q);\n}\n", function, url)
}
