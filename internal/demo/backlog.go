package demo

import "time"

// twist is what happens to a task on its way.
type twist int

const (
	smooth twist = iota
	contradiction
	scopeUpdate
	blocker
	question
	silence
)

// stage is where a task is left. The zero stage is DONE.
type stage int

const (
	proposed stage = iota + 1
	approved
	open
	verified
)

// job is a task of the made-up company.
type job struct {
	repo, title, criterion string
	twist                  twist
	// words and impact are the twist's. revised is the criterion that a winning direction leads to.
	words, impact, revised, audit string
	stays                         stage
	// ago is when it was proposed. Without one, tasks are spread over the month.
	ago time.Duration
}

var backlog = []job{
	{repo: "billing", title: "Send receipts by email", criterion: "A receipt goes out within a minute of payment"},
	{repo: "app", title: "Add sign-in by magic link", criterion: "A link signs its owner in once", twist: scopeUpdate,
		words: "Put the company's name in the subject line.", impact: "A line of copy. No conflict."},
	{repo: "billing", title: "Retry failed card payments", criterion: "A failed payment is retried three times over a week", twist: contradiction,
		words: "Retry daily for two weeks.", impact: "The approved schedule is three tries in a week.",
		revised: "A failed payment is retried daily for two weeks", audit: "Stale: churn figures came in after approval."},
	{repo: "app", title: "Import contacts from CSV", criterion: "A file of 50,000 rows imports in under a minute", twist: silence},
	{repo: "app", title: "Show an onboarding checklist", criterion: "New accounts see five steps", twist: contradiction,
		words: "Skip the checklist and open a sample project.", impact: "That replaces the five steps.", audit: "It stands: Ada was thinking aloud."},
	{repo: "billing", title: "Calculate VAT for EU customers", criterion: "Each invoice shows the rate of the buyer's country", twist: blocker,
		words: "The tax service's test key has expired.", impact: "Rates cannot be tested."},
	{repo: "app", title: "Search across projects", criterion: "Results arrive in under 200 ms"},
	{repo: "billing", title: "Offer annual plans", criterion: "A year costs ten months", twist: question,
		words: "Do we refund the rest of a year on cancellation?", impact: "Refund whole unused months."},
	{repo: "app", title: "Add a dark theme", criterion: "The theme follows the system setting", twist: scopeUpdate,
		words: "Add a switch in the profile menu too.", impact: "Half a day more. Nothing approved changes."},
	{repo: "billing", title: "Prorate plan changes", criterion: "Upgrades are charged by the day", twist: contradiction,
		words: "Downgrades should be credited at once as well.", impact: "The criteria cover upgrades only, and rule out credits.",
		revised: "Upgrades and downgrades are settled by the day", audit: "Incomplete: nobody thought of downgrades."},
	{repo: "app", title: "Export a project as a ZIP file", criterion: "The archive holds every file and comment", twist: silence},
	{repo: "billing", title: "Show usage on the billing page", criterion: "Usage is at most an hour old"},
	{repo: "app", title: "Rate-limit the public API", criterion: "Each key gets 600 requests a minute", twist: contradiction,
		words: "Limit by account, not by key.", impact: "The approved limit is per key.",
		revised: "Each account gets 600 requests a minute", audit: "Misunderstood: Ada meant accounts all along."},
	{repo: "app", title: "Add keyboard shortcuts", criterion: "Every menu item has one", twist: scopeUpdate,
		words: "Show them in tooltips.", impact: "Small, and within the objective."},
	{repo: "billing", title: "Accept SEPA direct debit", criterion: "A mandate is stored with each debit", twist: scopeUpdate,
		words: "Start with Germany and the Netherlands.", impact: "It only sets the order of work."},
	{repo: "app", title: "Keep an audit log", criterion: "Admins see 90 days of changes", twist: silence},
	{repo: "billing", title: "Add coupon codes", criterion: "A code works once per customer", twist: contradiction,
		words: "Let codes stack.", impact: "One code per order was approved.",
		revised: "Up to two codes apply to one order", audit: "Stale: the partner deal needs two."},
	{repo: "app", title: "Speed up the dashboard", criterion: "It loads in under a second", twist: scopeUpdate,
		words: "Look at the largest account first.", impact: "No conflict."},
	{repo: "billing", title: "Warn before a card expires", criterion: "An email goes out 14 days before"},

	{repo: "app", title: "Send a weekly summary email", criterion: "It goes out on Monday at 9, local time", twist: silence, stays: open, ago: 14 * time.Hour},
	{repo: "billing", title: "Issue credit notes", criterion: "A credit note names its invoice", stays: verified, ago: 20 * time.Hour},
	{repo: "billing", title: "Export invoices", criterion: "Invoices export as CSV", twist: contradiction, stays: open, ago: 9 * time.Hour,
		words: "Export invoices as PDF instead of CSV: accountants file PDFs.", impact: "Conflicts with the first acceptance criterion."},
	{repo: "billing", title: "Move to usage-based pricing", criterion: "Customers pay for each active seat", twist: question, stays: open, ago: 8 * time.Hour,
		words: "Do existing customers keep their present price?", impact: "Keep it for twelve months, and say so by email."},
	{repo: "app", title: "Add single sign-on", criterion: "SAML works with Okta and Entra ID", twist: blocker, stays: open, ago: 6 * time.Hour,
		words: "We have no test tenant for Entra ID.", impact: "Half of the first criterion cannot be tested."},
	{repo: "app", title: "Redesign the pricing page", criterion: "Three plans stand side by side", twist: scopeUpdate, stays: open, ago: 6 * time.Hour,
		words: "Add two customer quotes under the plans.", impact: "An hour more. No conflict."},
	{repo: "app", title: "Delete an account on request", criterion: "Data is erased after 30 days' grace", twist: contradiction, stays: open, ago: 5 * time.Hour,
		words: "Erase the data at once, with no grace period.", impact: "The approved criterion keeps it for 30 days."},
	{repo: "billing", title: "Bill in pounds and francs", criterion: "Prices are fixed in each currency", stays: approved, ago: 26 * time.Hour},
	{repo: "app", title: "Build a mobile layout", criterion: "Every page works at 360 pixels", stays: proposed, ago: 30 * time.Hour},
	{repo: "billing", title: "Reconcile payouts with the ledger", criterion: "Differences are listed each morning", stays: proposed, ago: 3 * time.Hour},
}

const charter = `## Outcome
A company can share one account among its people.

## Authority
- edit code
- open pull requests
- no deploys

## Gates
- An admin can invite a colleague
- Roles limit what each member can do
- One invoice covers the whole team
`

// lanes are the goal's. One without a surface is not dispatched yet, and one that has met a gate is DONE.
var lanes = []struct {
	title, outcome, surface string
	gate                    int
	ago                     time.Duration
}{
	{"Invite colleagues by email", "An invitation adds its receiver to the team.", "invites/**", 1, 60 * time.Hour},
	{"Add member roles", "Owners, admins and members differ in what they may do.", "roles/**", 0, 6 * time.Hour},
	{"Count seats for the team's invoice", "The invoice lists each seat.", "seats/**", 0, 4 * time.Hour},
	{"Write the team accounts guide", "The help centre explains invitations and roles.", "", 0, 5 * time.Hour},
}
