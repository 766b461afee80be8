import { ReportScreen } from "@/components/history/report-screen";

export const metadata = { title: "Report" };

export default function Page() {
  return <ReportScreen />;
}
