// The least that a Probot app must do to halt a task. It stores nothing and checks no role.
import { Probot, Server } from "probot";

const contradiction = /^#+ Founder Direction$[^]*^\*\*Impact:\*\*.*(conflict|contradict)/im;

const server = new Server({
  host: "127.0.0.1",
  port: Number(process.env.PORT),
  webhookPath: "/api/github/hook",
  // A log line for each delivery would slow it, and Heed writes none.
  loggingOptions: { autoLogging: false },
  Probot: Probot.defaults({
    appId: Number(process.env.GITHUB_APP_INTEGRATION_ID),
    privateKey: process.env.GITHUB_APP_PRIVATE_KEY,
    secret: process.env.GITHUB_APP_WEBHOOK_SECRET,
    baseUrl: new URL(process.env.GITHUB_V3_API_URL).href.replace(/\/$/, ""),
    logLevel: "warn",
  }),
});

await server.load((app) => {
  app.on("issue_comment.created", async (context) => {
    if (contradiction.test(context.payload.comment.body)) {
      await context.octokit.rest.issues.addLabels(context.issue({ labels: ["halt:contradiction"] }));
    }
  });
});
await server.start();
