# Heed's GitHub App manifest. Set-up adds the addresses and sends it to GitHub.
name: Heed
description: Enforces the Founder Direction Protocol on issue threads.
public: false

default_permissions:
  issues: write # read threads; post the card, receipts and the digest; set labels
  checks: write # report heed/protocol on pull requests, and hear of re-runs
  pull_requests: read # find the tasks that a pull request closes, its commits and its files
  contents: read # read heed.yml, and hear when it changes
  metadata: read # learn each person's role in a repository; GitHub requires it of every App
  members: read # resolve the teams that heed.yml names as roles, and hear when access changes
  merge_queues: read # hear of merge groups, which wait for the check

# GitHub also sends installation events and check re-runs, without being asked.
default_events:
  - issues
  - issue_comment
  - label
  - sub_issues
  - issue_dependencies
  - pull_request
  - merge_group
  - push
  - repository
  - member
  - membership
  - team
