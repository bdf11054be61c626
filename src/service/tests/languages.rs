//! Each service has its own table of languages.

use std::sync::Arc;

use tempfile::TempDir;

use crate::data_folder::DataFolder;
use crate::runner::languages::Languages;
use crate::service::{Options, ProcessKind, Service};

fn write_settings(folder: &TempDir, name: &str, extension: &str) {
    let settings =
        format!("{name}:\n  extensions: {extension}\n  run: {name} {{source}}\n  test: print 'ok'\n");
    std::fs::write(folder.path().join("languages.yaml"), settings).unwrap();
}

async fn start(folder: &TempDir) -> Arc<Service> {
    let folder = DataFolder::open(folder.path()).unwrap();
    Service::start(folder, ProcessKind::Embedded, Options::default()).await.unwrap()
}

fn name_of<'a>(languages: &'a Languages, file_name: &str) -> Option<&'a str> {
    languages.of_file(file_name).map(|language| language.name.as_str())
}

#[tokio::test]
async fn two_services_in_one_process_have_their_own_settings() {
    let first_folder = TempDir::new().unwrap();
    let second_folder = TempDir::new().unwrap();
    write_settings(&first_folder, "perl", "pl");
    write_settings(&second_folder, "prolog", "pl");
    let first = start(&first_folder).await;
    let second = start(&second_folder).await;
    assert_eq!(name_of(&first.languages(), "a.pl"), Some("perl"));
    assert_eq!(name_of(&second.languages(), "a.pl"), Some("prolog"));
    assert!(first.language_names(&["prolog".into()], &[]).is_err());
    assert_eq!(second.language_names(&["pl".into()], &[]).unwrap(), ["prolog"]);

    let client = Languages::from_named(&first.languages().named());
    assert_eq!(name_of(&client, "A.PL.txt"), Some("perl"));
    assert_eq!(name_of(&Languages::built_in(), "a.pl"), None);
    first.stop().await;
    second.stop().await;
}

#[tokio::test]
async fn an_earlier_table_stays_the_same_and_is_freed_by_its_last_user() {
    let folder = TempDir::new().unwrap();
    write_settings(&folder, "perl", "pl");
    let service = start(&folder).await;
    let earlier = service.languages();
    let perl = Arc::downgrade(earlier.of_file("a.pl").unwrap());

    write_settings(&folder, "lua", "lua");
    assert_eq!(name_of(&service.reload_languages(), "a.pl"), None);
    assert_eq!(name_of(&earlier, "a.pl"), Some("perl"));
    drop(earlier);
    assert!(perl.upgrade().is_none());
    service.stop().await;
}
