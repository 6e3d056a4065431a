package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"heed/internal/doctor"
	"heed/internal/server"
)

func newDoctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [OWNER|REPO]",
		Short: "Check the App and its repositories, and say how to fix what is wrong",
		Long: `Check the App's credentials, permissions and webhook, its installations, and each
repository's settings, roles and required check. Exit with 1 if anything fails.

It takes the settings of heed serve, changes nothing, and works while the server runs.`,
		GroupID: groupOperate,
		Args:    takes(0, 1),
	}
	asJSON := jsonFlag(cmd)
	server.AddFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := server.LoadSettings(cmd.Flags(), os.Getenv)
		if err != nil {
			return err
		}
		only := strings.Trim(strings.TrimPrefix(strings.Join(args, ""), settings.Credentials.WebURL), "/")
		report, err := doctor.Run(cmd.Context(), doctor.Options{Settings: settings, Only: only, Progress: func(done, of int) {
			const every = 10
			if done%every == 0 && done < of {
				fmt.Fprintf(cmd.ErrOrStderr(), "Checked %d of %d repositories\n", done, of)
			}
		}})
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd.OutOrStdout(), report)
		} else {
			printReport(cmd.OutOrStdout(), report)
		}
		if err == nil && report.Failures > 0 {
			return errFindings
		}
		return err
	}
	return cmd
}

func printReport(out io.Writer, report doctor.Report) {
	for _, group := range report.Groups() {
		fmt.Fprintln(out, printable(strings.Join(group.Subjects, ", ")))
		printFindings(out, group.Findings)
		fmt.Fprintln(out)
	}
	fmt.Fprintf(out, "Failures: %d. Warnings: %d.\n", report.Failures, report.Warnings)
}

func printFindings(out io.Writer, findings []doctor.Finding) {
	for _, f := range findings {
		status := string(f.Status)
		if f.Status != doctor.OK {
			status = strings.ToUpper(status)
		}
		fmt.Fprintf(out, "  %-4s  %-14s  %s\n", status, f.Check, printable(f.Detail))
		if f.Fix != "" {
			fmt.Fprintf(out, "%24sFix: %s\n", "", printable(f.Fix))
		}
	}
}
