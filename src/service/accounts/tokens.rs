//! Makes, lists and revokes tokens.

use std::collections::HashMap;
use std::sync::Arc;

use super::staff::{check_classes, new_secret};
use crate::model::{
    Account, Error, IssuedTokens, Limit, MAIN_ACCOUNT, NewToken, Result, StaffRole, StudentId, TOKENS_A_CALL,
    Token, TokenId, TokenRequest,
};
use crate::queue::TICK;
use crate::service::classes::matching::reclaim_ids;
use crate::service::classes::rosters::refuse_placeholders;
use crate::service::{Service, Teacher};
use crate::store::Tx;
use crate::tasks::blocking;

impl Service {
    /// Makes sure that `teacher.token` holds a working administrator's token, such as after a restore or a revocation.
    pub(in crate::service) async fn ensure_teacher_token(&self) -> Result<()> {
        let folder = self.folder.clone();
        let _setup = blocking(move |_| folder.lock_setup()).await?;
        if let Some(secret) = self.folder.teacher_token()
            && let Some(token) = self.store.read().await?.token_with(&secret).await?
            && token.is_an_administrator
            && token.revoked.is_none()
        {
            return Ok(());
        }
        let secret = new_secret()?;
        let stored = secret.clone();
        let add = move |mut tx: Tx| async move {
            let is_main = |account: &Account| account.is_main() && account.role == StaffRole::Administrator;
            let account = match tx.accounts().await?.into_iter().find(is_main) {
                Some(main) => main.id,
                None => tx.add_account(Some(MAIN_ACCOUNT), StaffRole::Administrator).await?,
            };
            tx.add_staff_token(account, &stored, Some(MAIN_ACCOUNT)).await
        };
        self.store.write(add).await?;
        self.folder.write_teacher_token(&secret)
    }

    pub(in crate::service) async fn keep_teacher_token(self: Arc<Self>) {
        loop {
            tokio::time::sleep(TICK).await;
            if self.folder.teacher_token().is_none() {
                _ = self.ensure_teacher_token().await;
            }
        }
    }
}

impl Teacher {
    /// A token for staff comes with a new account, and only an administrator may make one.
    pub async fn create_tokens(&self, request: TokenRequest) -> Result<IssuedTokens> {
        let TokenRequest { students, teacher, teacher_of, assistant_of, sections, label } = request;
        let mut staff = Vec::new();
        if teacher || !teacher_of.is_empty() {
            let role = if teacher_of.is_empty() { StaffRole::Administrator } else { StaffRole::Teacher };
            staff.push((role, teacher_of, Vec::new(), Vec::new()));
        }
        if !assistant_of.is_empty() || !sections.is_empty() {
            staff.push((StaffRole::Assistant, Vec::new(), assistant_of, sections));
        }
        let service =
            if staff.is_empty() { self.access.to_filter() } else { self.access.to_administration()? };
        let limits = service.limits();
        refuse_placeholders(students.iter())?;
        if students.len() > TOKENS_A_CALL {
            return Err(Error::limit(format!(
                "the number of tokens is over the limit of {TOKENS_A_CALL} at a time"
            )));
        }
        limits.check(Limit::NameBytes, label.as_ref().map_or(0, String::len), "the label")?;
        for student in &students {
            limits.check(Limit::NameBytes, student.as_str().len(), "a name")?;
            if !self.access.is_an_administrator() {
                self.access.to_student(student).await?;
            }
        }
        let issued_by = self.access.limited_account();
        let create = move |mut tx: Tx| async move {
            claim_ids(&mut tx, &students).await?;
            let mut issued = IssuedTokens::default();
            for student in &students {
                if tx.has_token(student, issued_by).await? {
                    issued.had_tokens.push(student.clone());
                }
                let secret = new_secret()?;
                let token = tx.add_student_token(student, issued_by, &secret, label.as_deref()).await?;
                issued.tokens.push(NewToken { token, secret });
            }
            for (role, teaches, assists, sections) in staff {
                let id = tx.add_account(label.as_deref(), role).await?;
                let account = Account { teaches, assists, sections, ..tx.account(id).await? };
                check_classes(&mut tx, &account, &account.sections).await?;
                tx.update_account(&account).await?;
                let secret = new_secret()?;
                let token = tx.add_staff_token(id, &secret, label.as_deref()).await?;
                issued.tokens.push(NewToken { token, secret });
            }
            Ok(issued)
        };
        service.store.write(create).await
    }

    /// Up to `most` that are newer than `after`. A teacher sees only the students' tokens that they made.
    pub async fn tokens(&self, after: TokenId, most: i64) -> Result<Vec<Token>> {
        self.access.to_filter().store.read().await?.tokens(self.access.limited_account(), after, most).await
    }

    /// An account with no name is nothing but its token, and so is removed with it.
    pub async fn revoke_token(&self, id: TokenId) -> Result<Token> {
        let service = self.access.to_filter();
        let access = self.access.clone();
        let revoke = move |mut tx: Tx| async move {
            let token = tx.revoke_token(id).await?;
            if !access.is_an_administrator() && token.issued_by != access.account() {
                return access
                    .deny(format!("you did not make token {id}, so only an administrator may revoke it"));
            }
            if let Some(account) = token.account {
                match tx.account(account).await?.name {
                    None => tx.remove_account(account).await?,
                    Some(_) => tx.remove_platform_identities_of(account).await?,
                }
            }
            Ok(token)
        };
        let token = service.store.write(revoke).await?;
        service.ensure_teacher_token().await?;
        Ok(token)
    }
}

/// A token opens all that is kept under its id, so none of that may be somebody else's.
async fn claim_ids(tx: &mut Tx, students: &[StudentId]) -> Result<()> {
    let names: HashMap<StudentId, String> = tx.listed_names(students, None).await?.into_iter().collect();
    let claims: Vec<_> = students.iter().map(|id| (id, names.get(id).map(String::as_str))).collect();
    reclaim_ids(tx, &claims, &[]).await?;
    for student in students {
        tx.add_student(student, None).await?;
    }
    Ok(())
}
