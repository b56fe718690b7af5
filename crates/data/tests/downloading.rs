//! Downloads, against a loopback server that gives a list of answers in turn.

use std::assert_matches;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use data::Problem;
use data::course::Store;
use tempfile::TempDir;

const FILE: &str = "deepeigen/data_regress.txt";

fn store_served(folder: &TempDir, statuses: &'static [&str], body: Vec<u8>) -> Store {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mirror = Some(format!("http://{}", listener.local_addr().unwrap()));
    std::thread::spawn(move || {
        for status in statuses {
            let mut stream = listener.accept().unwrap().0;
            let request: Vec<String> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            assert_eq!(request[0], format!("GET /{FILE} HTTP/1.1"));
            write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len())
                .and_then(|()| stream.write_all(&body))
                .unwrap();
        }
    });
    Store { folder: folder.path().into(), offline: false, mirror }
}

#[test]
fn a_download_outlasts_a_busy_server_and_is_verified_and_kept() {
    let Some(real) = testkit::real_data(&["deepeigen"]) else { return };
    let (folder, bytes) = (TempDir::new().unwrap(), std::fs::read(real.join(FILE)).unwrap());
    let store = store_served(&folder, &["503 Busy", "429 Slow down\r\nRetry-After: 1", "200 OK"], bytes.clone());
    assert_matches!(
        *Store { offline: true, ..store.clone() }.fetch(FILE).unwrap_err().problem,
        Problem::Unreachable { .. }
    );
    let path = store.fetch(FILE).unwrap();
    assert_eq!(std::fs::read(&path).unwrap(), bytes);
    assert_eq!(Store { offline: true, ..store.clone() }.fetch(FILE).unwrap(), path);

    std::fs::write(&path, &bytes[..100]).unwrap();
    assert_matches!(*store.fetch(FILE).unwrap_err().problem, Problem::Checksum { .. });
}

#[test]
fn a_wrong_checksum_is_an_error_and_writes_nothing() {
    let folder = TempDir::new().unwrap();
    assert_matches!(
        *store_served(&folder, &["200 OK"], b"1,2\n".into()).fetch(FILE).unwrap_err().problem,
        Problem::Checksum { .. }
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn an_address_without_the_file_counts_as_unreachable() {
    let folder = TempDir::new().unwrap();
    assert_matches!(
        *store_served(&folder, &["404 Not Found"], Vec::new()).fetch(FILE).unwrap_err().problem,
        Problem::Unreachable { .. }
    );
}
