BEGIN TRANSACTION;
CREATE TABLE account (
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	password_hash TEXT NOT NULL, 
	stamp TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_account PRIMARY KEY (name)
);
INSERT INTO "account" VALUES('admin','admin','$argon2id$v=19$m=65536,t=3,p=4$rQPZ/oJxq4PXZ4ti8KuzWA$db3gaHuF0YOnLlISd7+bhGN3xwxsMqLJfSfSag0iCMQ','9abc3a32c88deee6','2026-12-30 07:48:07.641432');
INSERT INTO "account" VALUES('viewer','viewer','$argon2id$v=19$m=65536,t=3,p=4$OIVWso/DEKY2X2hmXhCv5Q$bga4evnLp1KGt3mb+eBMiijfGBgLCywfj9iIiYE7wIQ','34757ba7805b3bdc','2026-12-30 07:48:12.068652');
INSERT INTO "account" VALUES('operator','operator','$argon2id$v=19$m=65536,t=3,p=4$LwV/G+5a3cmO/yZf03VXtQ$DdkdiSKJ84pL9AK7ysfImXHuRvcxr2xYNUhPq+7PpI8','8297ee53feace151','2026-12-30 07:48:14.470000');
CREATE TABLE alias_asset (
	alias_key INTEGER NOT NULL, 
	asset_key INTEGER NOT NULL, 
	CONSTRAINT pk_alias_asset PRIMARY KEY (alias_key, asset_key), 
	CONSTRAINT fk_alias_asset_alias_key FOREIGN KEY(alias_key) REFERENCES asset_alias ("key") ON DELETE CASCADE, 
	CONSTRAINT fk_alias_asset_asset_key FOREIGN KEY(asset_key) REFERENCES asset ("key") ON DELETE CASCADE
);
INSERT INTO "alias_asset" VALUES(1,4);
CREATE TABLE alias_event (
	alias_key INTEGER NOT NULL, 
	event_key INTEGER NOT NULL, 
	CONSTRAINT pk_alias_event PRIMARY KEY (alias_key, event_key), 
	CONSTRAINT fk_alias_event_alias_key FOREIGN KEY(alias_key) REFERENCES asset_alias ("key") ON DELETE CASCADE, 
	CONSTRAINT fk_alias_event_event_key FOREIGN KEY(event_key) REFERENCES asset_event ("key") ON DELETE CASCADE
);
INSERT INTO "alias_event" VALUES(1,3);
INSERT INTO "alias_event" VALUES(1,6);
CREATE TABLE asset (
	"key" INTEGER NOT NULL, 
	identity TEXT NOT NULL, 
	name TEXT NOT NULL, 
	uri TEXT NOT NULL, 
	"group" TEXT NOT NULL, 
	extra TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_asset PRIMARY KEY ("key"), 
	CONSTRAINT uq_asset_identity UNIQUE (identity)
);
INSERT INTO "asset" VALUES(1,'3ec154c36e81145489c42894964cceb09bc7c4b539e64517be14b955c9ccbb1c','orders','orders','asset','{"unit":"rows"}','2026-12-30 07:48:04.969182','2026-12-30 07:48:04.969182');
INSERT INTO "asset" VALUES(2,'b12496a23e8acae72a6f9a79516f3937402aa170360c855260abe7bc6f8b5312','raw','raw','asset','{}','2026-12-30 07:48:04.969182','2026-12-30 07:48:04.969182');
INSERT INTO "asset" VALUES(3,'68abf286fd802bc6acf0f6e3e8e0a5f717113ff9e0dcfdddfa95f6916252127a','rates','rates','asset','{}','2026-12-30 07:48:04.969182','2026-12-30 07:48:04.969182');
INSERT INTO "asset" VALUES(4,'126607c266c092f6023c61ce37a644e1e56ebaba7328d5a84afee69e9f06c9b1','orders_csv','orders_csv','asset','{}','2026-12-30 07:48:20.026707','2026-12-30 07:48:20.026707');
CREATE TABLE asset_alias (
	"key" INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	CONSTRAINT pk_asset_alias PRIMARY KEY ("key"), 
	CONSTRAINT uq_asset_alias_name UNIQUE (name)
);
INSERT INTO "asset_alias" VALUES(1,'exports');
CREATE TABLE asset_event (
	"key" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	asset_key INTEGER NOT NULL, 
	extra TEXT NOT NULL, 
	source_dag_id TEXT, 
	source_run_id TEXT, 
	source_task_id TEXT, 
	source_map_index INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_asset_event_asset_key FOREIGN KEY(asset_key) REFERENCES asset ("key") ON DELETE CASCADE
);
INSERT INTO "asset_event" VALUES(1,2,'{}','orders','accepted','extract',-1,'2026-12-30 07:48:20.026707');
INSERT INTO "asset_event" VALUES(2,1,'{}','orders','accepted','publish',-1,'2026-12-30 07:48:20.026707');
INSERT INTO "asset_event" VALUES(3,4,'{"rows":10}','orders','accepted','publish',-1,'2026-12-30 07:48:20.026707');
INSERT INTO "asset_event" VALUES(4,2,'{}','orders','cleared','extract',-1,'2026-12-30 07:48:27.720569');
INSERT INTO "asset_event" VALUES(5,1,'{}','orders','cleared','publish',-1,'2026-12-30 07:48:27.720569');
INSERT INTO "asset_event" VALUES(6,4,'{"rows":10}','orders','cleared','publish',-1,'2026-12-30 07:48:27.720569');
CREATE TABLE asset_reference (
	"key" INTEGER NOT NULL, 
	dag_id TEXT NOT NULL, 
	role TEXT NOT NULL, 
	task_id TEXT, 
	is_alias BOOLEAN NOT NULL, 
	name TEXT, 
	uri TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_asset_reference PRIMARY KEY ("key"), 
	CONSTRAINT fk_asset_reference_dag_id FOREIGN KEY(dag_id) REFERENCES dag (dag_id) ON DELETE CASCADE
);
INSERT INTO "asset_reference" VALUES(1,'orders','outlet','extract',0,'raw','raw','2026-12-30 07:48:04.969182');
INSERT INTO "asset_reference" VALUES(2,'orders','outlet','publish',0,'orders','orders','2026-12-30 07:48:04.969182');
INSERT INTO "asset_reference" VALUES(3,'orders','outlet','publish',1,'exports',NULL,'2026-12-30 07:48:04.969182');
INSERT INTO "asset_reference" VALUES(4,'report','schedule',NULL,0,'orders','orders','2026-12-30 07:48:04.969182');
INSERT INTO "asset_reference" VALUES(5,'priced','schedule',NULL,0,'orders','orders','2026-12-30 07:48:04.969182');
INSERT INTO "asset_reference" VALUES(6,'priced','schedule',NULL,0,'rates','rates','2026-12-30 07:48:04.969182');
CREATE TABLE asset_state (
	identity TEXT NOT NULL, 
	standalone BOOLEAN NOT NULL, 
	"key" TEXT NOT NULL, 
	value TEXT, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_asset_state PRIMARY KEY (identity, standalone, "key")
);
INSERT INTO "asset_state" VALUES('3ec154c36e81145489c42894964cceb09bc7c4b539e64517be14b955c9ccbb1c',0,'watermark','{"day":3}','2026-12-30 07:48:17.859475');
CREATE TABLE backfill (
	"key" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	dag_id TEXT NOT NULL, 
	from_date DATETIME NOT NULL, 
	to_date DATETIME NOT NULL, 
	conf TEXT NOT NULL, 
	is_paused BOOLEAN NOT NULL, 
	reprocess_behavior TEXT NOT NULL, 
	run_backwards BOOLEAN NOT NULL, 
	on_latest_version BOOLEAN NOT NULL, 
	max_active_runs INTEGER NOT NULL, 
	triggering_user TEXT, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	completed_at DATETIME, 
	CONSTRAINT fk_backfill_dag_id FOREIGN KEY(dag_id) REFERENCES dag (dag_id) ON DELETE CASCADE
);
INSERT INTO "backfill" VALUES(1,'daily','2023-01-01 00:00:00.000000','2023-07-21 00:00:00.000000','{}',0,'none',0,1,1,'recorder','2026-12-30 07:48:35.394687','2026-12-30 07:48:35.394687',NULL);
CREATE TABLE backfill_slot (
	backfill_key INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	interval_start DATETIME NOT NULL, 
	interval_end DATETIME NOT NULL, 
	CONSTRAINT pk_backfill_slot PRIMARY KEY (backfill_key, position), 
	CONSTRAINT fk_backfill_slot_backfill_key FOREIGN KEY(backfill_key) REFERENCES backfill ("key") ON DELETE CASCADE
);
INSERT INTO "backfill_slot" VALUES(1,200,'2023-07-20 00:00:00.000000','2023-07-20 00:00:00.000000');
INSERT INTO "backfill_slot" VALUES(1,201,'2023-07-21 00:00:00.000000','2023-07-21 00:00:00.000000');
CREATE TABLE busy_agent (
	token TEXT NOT NULL, 
	run_key INTEGER NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	heard_at DATETIME NOT NULL, 
	CONSTRAINT pk_busy_agent PRIMARY KEY (token), 
	CONSTRAINT fk_busy_agent_run_key FOREIGN KEY(run_key) REFERENCES dag_run ("key") ON DELETE CASCADE
);
CREATE TABLE code_blob (
	sha256 TEXT NOT NULL, 
	deflated BLOB NOT NULL, 
	CONSTRAINT pk_code_blob PRIMARY KEY (sha256)
);
INSERT INTO "code_blob" VALUES('2df8628fb4499552d341fbacad9fdc69edaf50ea8cbce47632d270bed50a30b7',X'780125CB310A80300C00C0BDAF089974E91F0A8ABBF881AA29066D2231E2F7159C6E3A444C0289AD1CFA409706287C10F8961D962CA20E3301D753CD698D88188265BE08C65B9C2BF5666A0D4E1B5F7FFD9C4D7792886D7801CA6A1F21');
INSERT INTO "code_blob" VALUES('3a4dde73e5349c7a782c81161859fa885898b77d9374a44d46db86accc07876c',X'780175524D6BDC400CBDCFAF10D3436DD81A720DE4D09240434A03CDDECDD4966DD1F1CC228DD76C4BFF7B35FE68B681CEC1962DE9CD7B4FB2D63E219E0492931F021460A4F643E7A91F12CC037904078C1E9D209068D8446EB13D800B2D784CDA39E0A80F8E533F80EB12F2ECB895CA5A6B0C8DA7C8099C5C424371FF8CB247894634A6E3388223EE7C9CABC4D4F7C8527D5FEE5C013E697C5C1307D88287338664CCC3FDE3F1F1F92BDCC10DC0BB4C6767C9D00C2EF49839921C40A28AC942DF672132F904E22E927536039CF54E8A41734D6C556C0276C118D362A7CAEB017D5B94B706F430A68903D8CFCF5FEEEBE3C797A7179BAD8B52613813C7BD6D88AF3D27A6900A9B7F51E8B5FE0A15D0ABBDB68F9A8118EC013A3FC97077E409CBE5C675146F68642AD9C04ABCCEB0B829956DE39D087C5B27D61657BE6DDCB39CBAA640A9AE0B41DF1D60D6916ED90C29D309B928ABBF552B8525A5F5552E57B7F3CB2CE432A42093F3F41317CC2BB4DDAB4D78B5535391BF6CC6B0B7DABCC1FE5E019775810CCB53780BF85F2B3241373B1DDCB66EAFBEE4543E17D229FEB33F0BFA22A9347F00EF5CF795');
INSERT INTO "code_blob" VALUES('725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c',X'78018555616FDB3610FDAE5F71E03E540E14C14D860D08A0A259E30DD9877408D2628361088C78B238CBA4475271BC20FF7D4752B2E5D6C18CC05644F2DDBB77EF8E8CB1FB4E59700D77C00D42A7041AD8F21D6C1B54F41EC1608BDC22480B2BD9B62872C65892D446AF4170874EAE6971BDD1C6C197874FD9FE65067E4960EB7892F41B1ADD0AA996F13497A66EF536B7623500DC5CFF96C12F14EEF3060D77DA64F0492B8595935A65F0951BC91F5B24686E57DFA1E4F88C55E7B7963E745E69E5F0D90DE077B3AFB3FB72F6E71FB7F7B32449AA965B0B3758A3B1E938E6E42A01FA08AC2102626AB1AD33E8F1FA75BFC7BFCF69239AD419B95CA229FA14F3FBA89B48592D0D0A36C9608DAED1A2547C8D053368BB35B20C565B6E96B678612BDC3876052FCCE8ADA587CBD7D749B2A712F71F33C9009F5039C2A0A3235A065D6714CC47AB0BCAF8A3572D7F345C554DE2D3AB1AAD2DA6FD49AAEB6D0DD2C116C90AA653C0975CD277EDC814D10B9536BE8059D8A6BB56F4186159D31E03560A0C1EF102F54C1845B2A818C81A0681A42D1B6C453A016CC95F6C43E54051EA2734E4AF4836A5F346A22DDE671ECAEC4AF213DF157B67A5D3C904E007E0C111D1C8820EC056BA8648D283362B62A51085A56D012524EF1752CFA04F9FA85967E21B280A600FA64316BDE0531978FBDF7412EAD26737ACCC6E6E1F6E3FDF11F9109DCC9CB22D978E04A33AAFF973C9C9C84F5892B69412C50D28A12CFF9F69A33BE34FC5D0BE7C2117024F7D5D4BEBA81BE95B1B1C59E194E0879C7C5EDF1ECE2DBA94FDAD1F89B3FF39FF991E2814198D3AAB187751A4E241FCC77049753CF4EBCC186D52F64043842C8EC43F8E91C7CEEE727638DBABF81D8FE5C0A3EF82685FB29125D8B516B189AA0645D7FA46DAE81596925ADE3CF1B6B8FC693A1D4B65FB8D54BB43FE7D68A5DDBEBC7B5B8E8AB36FC268E31308F36F3C7098557948C3E092C4F343E0A04F5CD94BC326B96F01B2A5985F5D9DBF5F50CB06593BA5A8C850042BE7BE3F0CB5582CBA143449E286A0806E0BB25C2F3621E2F3862B114C5DCC7FE5D46819785F2FA234DE9D9690E737710C861A78CC30D3FAB1B5B719B1A72974D091FE8DA11781E8466BBA1EDEE619D7F734AB964602CDC534D08A7C68243B0218640EB0C390820F1F60EE37646F09319E20036CA4363F0B997A8F788E0B8FE5A192E4F7EBBB2FD7F77F51D017461D645CE92F359ABEC3DD965E4C2F7ECC800610FDB97FA5AA7541F71C69C15089B7775F1EED7E1DCF04C165BB231D06290BF6717855715735DDA6F0353A313232383BEB19F72E0E538CBDBC80B039F1B17EF2A4EFCEA717EF26F0FA4A5D369A45A1374CB7715EF6D80447E27AAC13FE8AD5A042795294F71BDB4EAB3F0A6F70AD49DAA3C88770FF74D851476FB4B0146A12AA7D3A92BF6086F242ADE38D037451A5C33543B53962B348FE03C179E49A');
INSERT INTO "code_blob" VALUES('7ac1702d03989b1d7475b7d7a8705dac436f24f665787cac2fda8d6a7706ed33',X'78017550CB8EC2300CBCF72B229FB970E557D0CA328D69A38DEC62278515E2DFB7863D6E4F7ECCC8339EE79012649AB064382550CB6C0E87D84E46CB8CC66BF1A212E87AFC208DFC1B8BAC2C4DED6743CEC08F663436382430ED8DA3A94A39AA689B8B4C287C8F71E9975A7C8E76AC4C827D81AFB7A2F1AD17E38CDEC791DD772FEF9FD8B4F04AA572BC73FED7C2474B8551AF41DA61FDD1EE12819CD23352DA2A38557678BD0DCF5A33923B37E4482388CD3A0FAFE1176FDE6D29');
INSERT INTO "code_blob" VALUES('7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242',X'780175555D8AE346107EF7292A0DC9C820C478212F035A62D8216F99E01D920561448FD4969A91BA45756B3CC1F814FB1AC82DF6027B933D49AABA258F9C257EB1A5AEAE9FEFA72C84D8C2134A53B52948E8E530A81ABC74CF204D4D6F3A250FE05BE9A1D5B5727090BA1B51B9148EDAB774A2E0C3F6571743B477209D53F4E5BC449F092156AB03DA1EA4C643678F99AB9F41F78345CFF752D872F8F4B5EDB4A4C45C7DB5DA6DFF4CE161F7E17EF73185DDF6F1FE23E4313A11288F623D5D4A84C55AA11329A8578F323F89D1682FEE40A03D3A717E0B44E99513EBD5FDA7DF1F768F977CA16C22D42B77C5E7AB301AB5B7C83D4894BDA3E407A56A4EDE585B8B3377DBB8BC100DCAA12D51BD68A7ADB97BD9503FC2C98E0AEE5320E42AD483A7A35C3C847E5368F0EB97AFFF28846F7F7F16EBBBD50AE8F30B4F9FD8D17784625E100AFB7538A8D5210E58F9C46B0AE768FE789DBD56B62F87D1B5897076C44A51F19330B257DCA9F6370E36B7B73F5E57A4FE024077506C527897FD9CC26FD6A8FD39D6E3D4A8FC88060A610899364C449DB562BFE8358BEAB9F48814A192457F5312D15959931A386F1C92C4566A53ABD7D2AB7EE8889C5C9C4E81FECC0EE5F35162E38A1B540DC176B387F399B8E1EB0C05674BE2510A911CE26289CB80DAF8E410EA6AD3C029469F23DC17F8F481C6E40A90E7C458982F683F262D22E17BF8814E03E7E19040F7F85769C6FE8908A49B9B3742B84594DA29F84376A3BA47B4988847720A6B07B483CA228E03D9E33BA83B65A6A948869C28407599DA58DFD22CA551C725C403996E119E78D44DA3B0C4B1234C0DB15AB26F555DF6DA94FCE8C6AA528E4D7391DAECB5C91D0BD90DE353A7495C31B4542FCA78B760F8EA7D31DFCF645D27C1DEB38DCACABDB06F679F4EF2DBDC92E4DE86CD9E24D5BA1E41765D5953DF0B0154B4994C390E4B1C66A991CD3D909422855980FD7C660A9D1FABE749859176476B253444BE8A74CCEFDFBF8749CC403F0B565C464B82F6E244513E45D24857C4EC397E066DCD0F6FCDD23AB408B56C4A5DA7E0AA56D5441268438645C51B882C5B442E687108527115164E7C053FC55D78CE3499C6CDC35F16D67F13E7738579BF5C6B8A9FD84D951DC92B13E62CB0B0C5BF679AE327901DB5AAEAA4089119EF9A94FE2C4C32A9630F3C673824C2836278C8FF29314F33E980CBC496D6AB7F01786B19BC');
INSERT INTO "code_blob" VALUES('11568b59aa8b8783c1caaa1c8f1465af1223848dad9c4b7f2e472e8b5b1cec52',X'78017550CB6AC33010BCFB2B84CEA1B43DFA578211B2B4B544F4422B1784F1BF7765859014E7B8B3B3F3D86D608CA332E0A5F8858C36063E32FEF5F1C92F6DA5E522AC6ED02C0BD1B0C345E20D09BD1287B18DB7F9CECB712DC02F8C979AA01DA65A0CA91202A1E49AA20DA5E15820E1F8A0CF59066568B1F19B0DDDB243FBDEA2FCB3412F9D7BB699259A36ABE8BDECF7A04C6431003BB2B7A5860441A3385A5E79379FCEF49DCCCB4B8D77FA6456BB417BCE3B0B5A6428D9126764DF67869A823EF7019F4A3D117C14EF09275226DD65812CF2EA8E8F0792123FD23AD0C2DB406D41E0AA1420F29D5E390DFBF00772939C51');
INSERT INTO "code_blob" VALUES('c7ad73f2993c6079667e094d75caa6ce43b708f630168a2d5a0f33b075bec199',X'78014B494D5328CA2F2D49D5D0B4E2520082A2D492D2A23C05A59CC4A2F454252E00A43509AD');
INSERT INTO "code_blob" VALUES('42acc94240ba8e7082864fc9e3969069e91f0368e8ca899a584079512100ea5f',X'780175524D8BDC300CBDFB5708F7D00CA481F6B8B087965DE8B2A50BDDB90737511251C71E2467C2B4F4BF57CE4777BA501F1225929EDF7B92B5F611F124909CFC10A00023B5EF3A4FFD90601EC8233860F4E8048144C326728B6D092EB4E03169E780A33E384EFD00AE4BC8B3E3562A6BAD31349E22277072090DC5FD33CA1E251AD1988EE3088EB8F371AE1253DF234BF57DB97305F8A4F1714D94B005F7670CC998FBBB87E3C3D357B8850F006F329D9D254333B8D063E648528244159385BECD4264F209C45D24EB6C0638EB9D1483E69AD8AAD804EC8231A6C54E95D703FAB638DC18D0C398260E603F3F7DB9AB8F1F9F1F9F6DB62E4A85E14C1CF7B621BEF49C98422A6CFE45A1D7FA2B5440AFF6DA3E6A0662B025747E92E1F6C8131E961BD751BCA291A964032BF13AC3E2FD41D936DE89C0B775626D71E5DBC63DCBA96B0A94EABA10F45D09B38E74CB6648994EC8C5A1FA5BB55258525A5FE572753BBFCC422E430A32394F3F71C1BC42DBBDDA84573B3515F9CB660C7BA3CD1BECEF15705917C8B03C85D780FFB5221374B3D3C16DEBF6E24B4EE573219DE23FFBB3A02F920EE60FF19CF796');
CREATE TABLE code_snapshot (
	digest TEXT NOT NULL, 
	stored_at DATETIME NOT NULL, 
	manifest BLOB NOT NULL, 
	CONSTRAINT pk_code_snapshot PRIMARY KEY (digest)
);
INSERT INTO "code_snapshot" VALUES('ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1','2026-12-30 07:48:03.060610',X'789C5D90416EDC300C45EFA2B531902852A4E62A4517144935D34EEDC09E2E8220778F83A659F400FF3DBCFF9AE6ED1E47BABEA6B16FBF62BD3CBFA4EBB7043EA581CC81D83B1178C532879A7A9F6EAD87EBA41C2A362C905B0507CE239CB2D63C382D9D96A9F723BE2FE969BBFB6DFDF189AE8AEEC135A8623756163029A515A13E5584A4CB60F65E1915D1B1F990A6669659B8595A58CA177BDB3DF6E362DBFAD8D51E979FC7B67E5858AD7006CFB54B1FC51999063BAB702657C3DA26E06C8D4EA8A9C174156FCA9C5B78AD69A948FF5BFE06F028D6389F956738E5B378789C398DCA69D0302D91D1720E8F59B5E118E04D10482103425A4AEBF2C5FEB3CEDB7A3B9EC2FFF181E6308B8F71C91C64E574699DD569B841052DE71F4298EBD06E5124F2E4EA198915CF8300043EF96F4B9ADBFE5B1FE95ADEDE0193F390BE');
INSERT INTO "code_snapshot" VALUES('750416274aad03f3e8803266b768c3fd2e708bca0fc97e1502607960dddc0272','2026-12-30 07:48:34.312063',X'789C2DCD414E43310C00D1BB781D557112C7CEBF0A62E1383602155A916E50D5BB53240E306FEE10EF67DF70DC61E9DBE9635FBEE0780144EA3269A8CA14966A68AA8A2681AD93069652A5C9D235AC4D8EE28D8B3F8B89E6460512654AA1E7EDAF09F6CDAFFB74FDF9938D75718D3246B59E79F4CE9E475B4CCF43376F757296E83563172D8B3447AD33334D371C03522DFFF023415CBE3FF506073E7E0118673A35');
INSERT INTO "code_snapshot" VALUES('2a94a0f660cd4defb663565208cc9466697df32429f4381486d7f0f0909f8712','2026-12-30 07:48:44.359317',X'789C5D8F416EDC300C45EFA2B531A0285294E62A4517144935D34EEDC09E2E8220778F83A659F400FFBDFF5ED3BCDDE348D7D734F6ED57AC97E79774FD96D067ABD8E620EA9D19BD509E434DBD4FB7DAC3753284361B1624B5A0A3C00867D00243D2D279997A3FE2FB929EB6BBDFD61F9F684235EB8404435B08346C95A6F528BD7638D13D4F28B545336DBD2B3702E99C31C329E4991669F98BBDED1EFB71B16D7DEC6A8FCBCF635B3F2CA29605D0A1F4D6477621E1212EDA04D8D5A8D489346B6569626A385D9B5715811A5E4A5A0AF1FF96BF0132B25581B3F20C67388B874709AE9C4F8386690E203BDF7ACCA295C640AF8D90150109D3926B6F5FEC3FEBBCADB7E329FC1F1F790EB3F818679060CBA74BCB2CCEC30D0B6AAE6A8D09CAD06E915BC094E2402C4A9616C4869FFCB725CD6DFFAD8F74CD6FEFC1A5901C');
CREATE TABLE connection (
	conn_id TEXT NOT NULL, 
	conn_type TEXT NOT NULL, 
	description TEXT, 
	host TEXT, 
	login TEXT, 
	schema TEXT, 
	port INTEGER, 
	encrypted_password TEXT, 
	encrypted_extra TEXT, 
	CONSTRAINT pk_connection PRIMARY KEY (conn_id)
);
INSERT INTO "connection" VALUES('warehouse','postgres',NULL,'db.invalid','etl','sales',5432,'gAAAAABrNLc6NQWArfzFQjhGpXSvwyi0QXdKUhTIUOafg0aCVwLo-pxEiyWgHCiTkHemK9OU22CIUNo0-hJX9Dv5ffu5ouOQ0Q==','gAAAAABrNLc6VydZoIrWB8tf9j5rK-SuHJNTBMwvU4xmSyRyvSY_frFsombQNXlaCSWxMYuFNaowdZV3sR_Xuz0MZ3BW1DfK4w==');
CREATE TABLE consumed_event (
	run_key INTEGER NOT NULL, 
	event_key INTEGER NOT NULL, 
	CONSTRAINT pk_consumed_event PRIMARY KEY (run_key, event_key), 
	CONSTRAINT fk_consumed_event_run_key FOREIGN KEY(run_key) REFERENCES dag_run ("key") ON DELETE CASCADE, 
	CONSTRAINT fk_consumed_event_event_key FOREIGN KEY(event_key) REFERENCES asset_event ("key") ON DELETE CASCADE
);
INSERT INTO "consumed_event" VALUES(6,2);
INSERT INTO "consumed_event" VALUES(7,5);
CREATE TABLE dag (
	dag_id TEXT NOT NULL, 
	version_key INTEGER NOT NULL, 
	is_paused BOOLEAN NOT NULL, 
	is_stale BOOLEAN NOT NULL, 
	file TEXT, 
	display_name TEXT NOT NULL, 
	description TEXT, 
	owners TEXT NOT NULL, 
	timetable_summary TEXT, 
	timetable_description TEXT, 
	max_active_runs INTEGER NOT NULL, 
	has_asset_schedule BOOLEAN NOT NULL, 
	asset_condition TEXT, 
	parsed_at DATETIME NOT NULL, 
	parse_seconds FLOAT, 
	next_logical_date DATETIME, 
	next_interval_start DATETIME, 
	next_interval_end DATETIME, 
	next_run_after DATETIME, 
	schedule_hash TEXT, 
	last_interval_start DATETIME, 
	last_interval_end DATETIME, 
	CONSTRAINT pk_dag PRIMARY KEY (dag_id), 
	CONSTRAINT fk_dag_version_key FOREIGN KEY(version_key) REFERENCES dag_version ("key")
);
INSERT INTO "dag" VALUES('orders',1,0,0,'orders.py','orders','Orders, größer ✓','airflow',NULL,'Never, external triggers only',16,0,NULL,'2026-12-30 07:48:04.969182',3.80758629999036202207e-02,NULL,NULL,NULL,NULL,'408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc',NULL,NULL);
INSERT INTO "dag" VALUES('report',2,0,0,'orders.py','report',NULL,'airflow','Asset','Triggered by assets',16,1,'{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"}]}','2026-12-30 07:48:04.969182',3.80758629999036202207e-02,NULL,NULL,NULL,NULL,'408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc',NULL,NULL);
INSERT INTO "dag" VALUES('priced',3,0,0,'orders.py','priced',NULL,'airflow','Asset','Triggered by assets',16,1,'{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"asset","name":"rates","uri":"rates"}]}','2026-12-30 07:48:04.969182',3.80758629999036202207e-02,NULL,NULL,NULL,NULL,'408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc',NULL,NULL);
INSERT INTO "dag" VALUES('waiting',11,0,0,'unfinished.py','waiting',NULL,'airflow',NULL,'Never, external triggers only',1,0,NULL,'2026-12-30 07:48:44.538157',0.090209541999684,NULL,NULL,NULL,NULL,'408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc',NULL,NULL);
INSERT INTO "dag" VALUES('daily',12,0,0,'unfinished.py','daily',NULL,'airflow','0 0 * * *','At 00:00',1,0,NULL,'2026-12-30 07:48:44.538157',0.090209541999684,'2024-01-03 00:00:00.000000','2024-01-03 00:00:00.000000','2024-01-03 00:00:00.000000','2024-01-03 00:00:00.000000','b90114825738d80d4f90f20884466b372d923148ecccc9ee79057a6750f364cd','2024-01-02 00:00:00.000000','2024-01-02 00:00:00.000000');
INSERT INTO "dag" VALUES('interrupted',13,1,0,'unfinished.py','interrupted',NULL,'airflow',NULL,'Never, external triggers only',16,0,NULL,'2026-12-30 07:48:44.538157',0.090209541999684,NULL,NULL,NULL,NULL,'408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc',NULL,NULL);
INSERT INTO "dag" VALUES('remote',14,1,0,'unfinished.py','remote',NULL,'airflow',NULL,'Never, external triggers only',16,0,NULL,'2026-12-30 07:48:44.538157',0.090209541999684,NULL,NULL,NULL,NULL,'408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc',NULL,NULL);
INSERT INTO "dag" VALUES('batches',9,1,0,NULL,'batches',NULL,'',NULL,NULL,16,0,NULL,'2026-12-30 07:48:34.312063',NULL,NULL,NULL,NULL,NULL,'408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc',NULL,NULL);
CREATE TABLE dag_file (
	file TEXT NOT NULL, 
	inputs TEXT NOT NULL, 
	dag_ids TEXT NOT NULL, 
	reads_outside BOOLEAN NOT NULL, 
	failed BOOLEAN NOT NULL, 
	compiled_from TEXT NOT NULL, 
	published_from TEXT, 
	compiled TEXT NOT NULL, 
	CONSTRAINT pk_dag_file PRIMARY KEY (file)
);
INSERT INTO "dag_file" VALUES('broken.py','["broken.py"]','[]',0,1,'aa6e813c3f0e46edd804e02fa5e92f537f3b5f33e0127eda4b58cb8b99794c95','c0b1b48964fd8edf303d142069e4d7bd143afdf0b43e1d92a71a1db88c814671','{"file":"broken.py","problems":[{"construct":"import","message":"RuntimeError: This file is broken.","remedy":"Correct the file: it must import without an error, as it must for Airflow.","file":"broken.py","line":3,"traceback":"Traceback (most recent call last):\n  File \"/srv/verdag-recording/site/home/code/ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1/broken.py\", line 3, in <module>\n    raise RuntimeError(\"This file is broken.\")\nRuntimeError: This file is broken.\n"}],"inputs":["broken.py"],"import_seconds":0.019736969999939902}');
INSERT INTO "dag_file" VALUES('orders.py','["orders.py"]','["orders","report","priced"]',0,0,'459a1fa63f5fecdaec923436c1560e80a87f63b6ec088e590496649fc5f89822','8b5da43fe84bdf9d0e3d09ae6475f3cb404b482c0968b444154fe5c923dcba27','{"file":"orders.py","specs":[{"schema_version":"1.0","dag_id":"orders","requires":["assets","branching","mapping"],"tasks":[{"task_id":"extract","type":"airflow","outlets":[{"kind":"asset","name":"raw","uri":"raw"}]},{"task_id":"route","type":"airflow","depends_on":["extract"],"branch":{"kind":"branch"}},{"task_id":"load","type":"airflow","depends_on":["extract","route"],"mapping":{"length":{"kind":"output","task_id":"extract"}}},{"task_id":"nothing_new","type":"airflow","depends_on":["route"]},{"task_id":"publish","type":"airflow","depends_on":["load","nothing_new"],"trigger_rule":"none_failed_min_one_success","outlets":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"alias","name":"exports"}]},{"task_id":"clean_up","type":"airflow","depends_on":["publish"],"trigger_rule":"all_done"}],"about":{"file":"orders.py","line":8,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","description":"Orders, größer ✓","owners":["airflow"],"tags":["graph_revision:v1","sales"],"timetable_description":"Never, external triggers only","params":{"feed":{"value":"good","description":null,"schema":{}}},"asset_extras":{"orders":{"unit":"rows"}},"tasks":{"extract":{"file":"orders.py","line":38,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"route":{"file":"orders.py","line":39,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["load"]]},"load":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"takes_results_of":["extract"]},"nothing_new":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"publish":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"clean_up":{"file":"orders.py","line":39,"operator":"@task.bash","classpath":"airflow.providers.standard.decorators.bash._BashDecoratedOperator","owner":"airflow","ui_color":"#f0ede4","template_fields":["op_args","op_kwargs","bash_command","env","cwd"]}}}},{"schema_version":"1.0","dag_id":"report","requires":["assets"],"asset_condition":{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"}]},"tasks":[{"task_id":"count","type":"airflow"}],"about":{"file":"orders.py","line":42,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","owners":["airflow"],"timetable_summary":"Asset","timetable_description":"Triggered by assets","asset_extras":{"orders":{"unit":"rows"}},"tasks":{"count":{"file":"orders.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}},{"schema_version":"1.0","dag_id":"priced","requires":["assets"],"asset_condition":{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"asset","name":"rates","uri":"rates"}]},"tasks":[{"task_id":"count","type":"airflow"}],"about":{"file":"orders.py","line":42,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","owners":["airflow"],"timetable_summary":"Asset","timetable_description":"Triggered by assets","asset_extras":{"orders":{"unit":"rows"}},"tasks":{"count":{"file":"orders.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}],"inputs":["orders.py"],"import_seconds":0.03807586299990362}');
INSERT INTO "dag_file" VALUES('unfinished.py','["holding.py","unfinished.py"]','["waiting","daily","interrupted","remote"]',0,0,'587967ce0d105e4084d52cfc2e8347bb2c31a9db4a648e8337c2bacbe24a570b','d09f73041c99aff3f8699524ed25c5faaab1bf3039f8128b5027d1d5d87eddb3','{"file":"unfinished.py","specs":[{"schema_version":"1.0","dag_id":"waiting","requires":["branching","mapping"],"max_active_runs":1,"tasks":[{"task_id":"running","type":"airflow","mapping":{"length":{"kind":"fixed","length":2}},"retries":1,"retry_delay":0.0,"pool":"warehouse"},{"task_id":"deferred","type":"airflow"},{"task_id":"retrying","type":"airflow","retries":1,"retry_delay":3600.0},{"task_id":"rescheduled","type":"airflow"},{"task_id":"pooled","type":"airflow","retries":1,"retry_delay":0.0,"pool":"closed"},{"task_id":"chosen","type":"airflow","depends_on":["choose","deferred","pooled","rescheduled","retrying","running"]},{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":31,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"running":{"file":"unfinished.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"deferred":{"file":"unfinished.py","line":49,"operator":"Defers","classpath":"unfinished.Defers","owner":"airflow"},"retrying":{"file":"unfinished.py","line":49,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"rescheduled":{"file":"unfinished.py","line":49,"operator":"@task.sensor","classpath":"airflow.providers.standard.decorators.sensor.DecoratedSensorOperator","owner":"airflow","ui_color":"#e6f1f2","template_fields":["op_args","op_kwargs"]},"pooled":{"file":"unfinished.py","line":50,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"chosen":{"file":"unfinished.py","line":51,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"choose":{"file":"unfinished.py","line":52,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"passed_over":{"file":"unfinished.py","line":52,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}},{"schema_version":"1.0","dag_id":"daily","requires":["schedule"],"schedule":{"kind":"cron_trigger","expressions":["0 0 * * *"]},"start_date":"2024-01-01T00:00:00Z","end_date":"2024-01-03T00:00:00Z","catchup":true,"max_active_runs":1,"tasks":[{"task_id":"work","type":"airflow","retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":57,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_summary":"0 0 * * *","timetable_description":"At 00:00","tasks":{"work":{"file":"unfinished.py","line":58,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}},{"schema_version":"1.0","dag_id":"interrupted","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":60,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":61,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}},{"schema_version":"1.0","dag_id":"remote","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"},"queue":"pods"},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":63,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":64,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}],"inputs":["holding.py","unfinished.py"],"import_seconds":0.090209541999684}');
CREATE TABLE dag_run (
	"key" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uid TEXT NOT NULL, 
	dag_id TEXT NOT NULL, 
	run_id TEXT NOT NULL, 
	version_key INTEGER NOT NULL, 
	standalone BOOLEAN NOT NULL, 
	run_type TEXT NOT NULL, 
	state TEXT NOT NULL, 
	state_policy TEXT NOT NULL, 
	logical_date DATETIME, 
	data_interval_start DATETIME, 
	data_interval_end DATETIME, 
	run_after DATETIME NOT NULL, 
	queued_at DATETIME, 
	start_date DATETIME, 
	end_date DATETIME, 
	updated_at DATETIME NOT NULL, 
	triggered_by TEXT NOT NULL, 
	triggering_user TEXT, 
	backfill_id INTEGER, 
	clear_number INTEGER NOT NULL, 
	marked_by TEXT, 
	timed_out BOOLEAN NOT NULL, 
	decision TEXT, 
	owner TEXT, 
	revision INTEGER NOT NULL, 
	note TEXT, 
	conf TEXT NOT NULL, 
	CONSTRAINT uq_dag_run_dag_id_run_id UNIQUE (dag_id, run_id), 
	CONSTRAINT fk_dag_run_version_key FOREIGN KEY(version_key) REFERENCES dag_version ("key")
);
INSERT INTO "dag_run" VALUES(1,'85d9489740ca4ff0ae8715f1c758e9ed','orders','accepted',1,0,'manual','success','leaves',NULL,NULL,NULL,'2026-12-30 07:48:17.983466','2026-12-30 07:48:17.983466','2026-12-30 07:48:18.047835','2026-12-30 07:48:20.026707','2026-12-30 07:48:20.026707','rest_api','admin',NULL,0,NULL,0,'ACCEPT',NULL,14,NULL,'{"feed":"good"}');
INSERT INTO "dag_run" VALUES(2,'52cee65118a4437b8bd0a5c9c4721ce2','orders','false_green',1,0,'manual','success','leaves',NULL,NULL,NULL,'2026-12-30 07:48:18.123317','2026-12-30 07:48:18.123317','2026-12-30 07:48:18.155349','2026-12-30 07:48:19.941390','2026-12-30 07:48:19.941390','rest_api','admin',NULL,0,NULL,0,'REPAIR',NULL,12,NULL,'{"feed":"corrupt"}');
INSERT INTO "dag_run" VALUES(3,'1348cefbb6b441e89c1039b26f163c53','orders','failed',1,0,'manual','failed','leaves',NULL,NULL,NULL,'2026-12-30 07:48:18.201481','2026-12-30 07:48:18.201481','2026-12-30 07:48:18.238482','2026-12-30 07:48:19.557788','2026-12-30 07:48:28.707632','rest_api','admin',NULL,0,NULL,0,'REPAIR',NULL,13,'The feed was stuck.','{"feed":"stuck"}');
INSERT INTO "dag_run" VALUES(4,'87dac3cc066049d788b489bb90f6f5fc','orders','marked',1,0,'manual','success','leaves',NULL,NULL,NULL,'2026-12-30 07:48:18.280953','2026-12-30 07:48:23.550917','2026-12-30 07:48:23.704903','2026-12-30 07:48:23.778419','2026-12-30 07:48:23.778419','rest_api','admin',NULL,1,NULL,0,'HOLD',NULL,17,NULL,'{"feed":"corrupt"}');
INSERT INTO "dag_run" VALUES(5,'949b99c0c41c433ea25069de17dd0b67','orders','cleared',1,0,'manual','success','leaves',NULL,NULL,NULL,'2026-12-30 07:48:18.330419','2026-12-30 07:48:27.225601','2026-12-30 07:48:27.303966','2026-12-30 07:48:27.720569','2026-12-30 07:48:27.720569','rest_api','admin',NULL,1,NULL,0,'ACCEPT',NULL,23,NULL,'{"feed":"corrupt"}');
INSERT INTO "dag_run" VALUES(6,'a5bb0282179649318518f0e42bf76c56','report','asset_triggered__2026-12-30T07:48:20.026707+00:00_dghMCBab',2,0,'asset_triggered','success','leaves',NULL,NULL,NULL,'2026-12-30 07:48:20.026707','2026-12-30 07:48:20.162422','2026-12-30 07:48:20.162422','2026-12-30 07:48:20.306919','2026-12-30 07:48:20.306919','asset',NULL,NULL,0,NULL,0,'ACCEPT',NULL,4,NULL,'{}');
INSERT INTO "dag_run" VALUES(7,'89943bc8e6184dddb553c3ffe5cc3510','report','asset_triggered__2026-12-30T07:48:27.720569+00:00_2MTGsdys',2,0,'asset_triggered','success','leaves',NULL,NULL,NULL,'2026-12-30 07:48:27.720569','2026-12-30 07:48:27.769848','2026-12-30 07:48:27.769848','2026-12-30 07:48:27.896374','2026-12-30 07:48:27.896374','asset',NULL,NULL,0,NULL,0,'ACCEPT',NULL,4,NULL,'{}');
INSERT INTO "dag_run" VALUES(8,'f56db9ad41074cfb9a502bf1faeef306','orders','local',8,1,'manual','success','leaves','2026-12-30 07:48:32.617735','2026-12-30 07:48:32.617735','2026-12-30 07:48:32.617735','2026-12-30 07:48:32.617735','2026-12-30 07:48:32.617735','2026-12-30 07:48:32.617735','2026-12-30 07:48:32.927761','2026-12-30 07:48:32.927761','cli','recorder',NULL,0,NULL,0,'ACCEPT',NULL,10,NULL,'{}');
INSERT INTO "dag_run" VALUES(9,'42cd0bbbf0b547509f279ff55443bc0f','batches','while_paused',9,0,'manual','queued','leaves',NULL,NULL,NULL,'2026-12-30 07:48:34.653822','2026-12-30 07:48:34.653822',NULL,NULL,'2026-12-30 07:48:34.653822','rest_api','admin',NULL,0,NULL,0,NULL,NULL,0,NULL,'{}');
INSERT INTO "dag_run" VALUES(10,'b730cc00803048819bfd26ec061b36d2','daily','backfill__2023-01-01T00:00:00+00:00',5,0,'backfill','success','leaves','2023-01-01 00:00:00.000000','2023-01-01 00:00:00.000000','2023-01-01 00:00:00.000000','2023-01-01 00:00:00.000000','2026-12-30 07:48:35.394687','2026-12-30 07:48:35.926286','2026-12-30 07:48:36.133424','2026-12-30 07:48:36.133424','backfill','recorder',1,0,NULL,0,'ACCEPT',NULL,4,NULL,'{}');
INSERT INTO "dag_run" VALUES(11,'26a5e69c932a4e7490f5d51d4e87c1c7','daily','backfill__2023-01-02T00:00:00+00:00',5,0,'backfill','running','leaves','2023-01-02 00:00:00.000000','2023-01-02 00:00:00.000000','2023-01-02 00:00:00.000000','2023-01-02 00:00:00.000000','2026-12-30 07:48:35.394687','2026-12-30 07:48:36.138098',NULL,'2026-12-30 07:48:36.138098','backfill','recorder',1,0,NULL,0,NULL,'26be795ec4f24b0d885da506187df7eb',3,NULL,'{}');
INSERT INTO "dag_run" VALUES(12,'8e57b10e2cd54520ab4bab11e9d92122','daily','backfill__2023-01-03T00:00:00+00:00',5,0,'backfill','queued','leaves','2023-01-03 00:00:00.000000','2023-01-03 00:00:00.000000','2023-01-03 00:00:00.000000','2023-01-03 00:00:00.000000','2026-12-30 07:48:35.394687',NULL,NULL,'2026-12-30 07:48:35.394687','backfill','recorder',1,0,NULL,0,NULL,NULL,0,NULL,'{}');
INSERT INTO "dag_run" VALUES(210,'7dce85d9bb714b949dbba86b0c7d3e8c','daily','scheduled__2024-01-01T00:00:00+00:00',5,0,'scheduled','success','leaves','2024-01-01 00:00:00.000000','2024-01-01 00:00:00.000000','2024-01-01 00:00:00.000000','2024-01-01 00:00:00.000000','2026-12-30 07:48:35.926286','2026-12-30 07:48:35.926286','2026-12-30 07:48:36.171808','2026-12-30 07:48:36.171808','timetable',NULL,NULL,0,NULL,0,'ACCEPT',NULL,4,NULL,'{}');
INSERT INTO "dag_run" VALUES(211,'f0ea52228d1942b9b50983bb2f4873c1','waiting','under_way',4,0,'manual','running','leaves',NULL,NULL,NULL,'2026-12-30 07:48:35.966606','2026-12-30 07:48:35.966606','2026-12-30 07:48:35.970269',NULL,'2026-12-30 07:48:35.970269','rest_api','admin',NULL,0,NULL,0,NULL,'26be795ec4f24b0d885da506187df7eb',8,NULL,'{}');
INSERT INTO "dag_run" VALUES(212,'0c6b41d0218244ce9f8c3155a0d749a2','waiting','queued',4,0,'manual','queued','leaves',NULL,NULL,NULL,'2026-12-30 07:48:35.983417','2026-12-30 07:48:35.983417',NULL,NULL,'2026-12-30 07:48:35.983417','rest_api','admin',NULL,0,NULL,0,NULL,NULL,0,NULL,'{}');
INSERT INTO "dag_run" VALUES(213,'29cfd9b09be34c0e96022e68e65845a5','daily','scheduled__2024-01-02T00:00:00+00:00',5,0,'scheduled','running','leaves','2024-01-02 00:00:00.000000','2024-01-02 00:00:00.000000','2024-01-02 00:00:00.000000','2024-01-02 00:00:00.000000','2026-12-30 07:48:36.176400','2026-12-30 07:48:36.176400',NULL,'2026-12-30 07:48:36.176400','timetable',NULL,NULL,0,NULL,0,NULL,'26be795ec4f24b0d885da506187df7eb',3,NULL,'{}');
INSERT INTO "dag_run" VALUES(214,'0d42954951dc4f07aae03071d51b339b','interrupted','cut_off',10,1,'manual','running','leaves','2026-12-30 07:48:41.953093','2026-12-30 07:48:41.953093','2026-12-30 07:48:41.953093','2026-12-30 07:48:41.953093','2026-12-30 07:48:41.953093','2026-12-30 07:48:41.953093',NULL,'2026-12-30 07:48:41.953093','cli','recorder',NULL,0,NULL,0,NULL,'f0d55b10fe64422eab74d13601f59dc5',3,NULL,'{}');
INSERT INTO "dag_run" VALUES(215,'bf6f25638ee9463cb8985b31f5e5a97d','orders','printed',8,1,'manual','success','leaves','2026-12-30 07:48:56.128656','2026-12-30 07:48:56.128656','2026-12-30 07:48:56.128656','2026-12-30 07:48:56.128656','2026-12-30 07:48:56.128656','2026-12-30 07:48:56.128656','2026-12-30 07:48:56.515779','2026-12-30 07:48:56.515779','cli','recorder',NULL,0,NULL,0,'ACCEPT',NULL,11,NULL,'{}');
CREATE TABLE dag_tag (
	dag_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	CONSTRAINT pk_dag_tag PRIMARY KEY (dag_id, name), 
	CONSTRAINT fk_dag_tag_dag_id FOREIGN KEY(dag_id) REFERENCES dag (dag_id) ON DELETE CASCADE
);
INSERT INTO "dag_tag" VALUES('orders','graph_revision:v1');
INSERT INTO "dag_tag" VALUES('orders','sales');
CREATE TABLE dag_version (
	"key" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uid TEXT NOT NULL, 
	dag_id TEXT NOT NULL, 
	number INTEGER, 
	fingerprint TEXT NOT NULL, 
	spec_hash TEXT NOT NULL, 
	graph_revision TEXT NOT NULL, 
	source_sha256 TEXT NOT NULL, 
	code TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	contract TEXT, 
	spec TEXT NOT NULL, 
	source TEXT NOT NULL, 
	CONSTRAINT uq_dag_version_dag_id_number UNIQUE (dag_id, number), 
	CONSTRAINT uq_dag_version_uid UNIQUE (uid)
);
INSERT INTO "dag_version" VALUES(1,'fc08475a9d9c48ec9d6f71e17743a7c3','orders',1,'3c8b9e8d0605aec8d80b0e7c0c8bb8d131da9496d7e2d8f2971a8d086074c5cb','2a6ed3eedc27123e3316e64564e5a7112220374ca43d53a94c50ead997804cb7','v1','7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242','{"root":"/srv/verdag-recording/site/project/dags","file":"orders.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}','2026-12-30 07:48:04.969182','{"dag_id":"orders","graph_revision":"v1","expected_run_state":"success","task_inventory":["extract","route","load","nothing_new","publish","clean_up"],"required_success":["extract","route","publish","clean_up"],"not_failed":["load","nothing_new"],"one_of":[["load","nothing_new"]],"owners":{"dag":"sales"},"hold_asset_events":true}','{"schema_version":"1.0","dag_id":"orders","requires":["assets","branching","mapping"],"tasks":[{"task_id":"extract","type":"airflow","outlets":[{"kind":"asset","name":"raw","uri":"raw"}]},{"task_id":"route","type":"airflow","depends_on":["extract"],"branch":{"kind":"branch"}},{"task_id":"load","type":"airflow","depends_on":["extract","route"],"mapping":{"length":{"kind":"output","task_id":"extract"}}},{"task_id":"nothing_new","type":"airflow","depends_on":["route"]},{"task_id":"publish","type":"airflow","depends_on":["load","nothing_new"],"trigger_rule":"none_failed_min_one_success","outlets":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"alias","name":"exports"}]},{"task_id":"clean_up","type":"airflow","depends_on":["publish"],"trigger_rule":"all_done"}],"about":{"file":"orders.py","line":8,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","description":"Orders, größer ✓","owners":["airflow"],"tags":["graph_revision:v1","sales"],"timetable_description":"Never, external triggers only","params":{"feed":{"value":"good","description":null,"schema":{}}},"asset_extras":{"orders":{"unit":"rows"}},"tasks":{"extract":{"file":"orders.py","line":38,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"route":{"file":"orders.py","line":39,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["load"]]},"load":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"takes_results_of":["extract"]},"nothing_new":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"publish":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"clean_up":{"file":"orders.py","line":39,"operator":"@task.bash","classpath":"airflow.providers.standard.decorators.bash._BashDecoratedOperator","owner":"airflow","ui_color":"#f0ede4","template_fields":["op_args","op_kwargs","bash_command","env","cwd"]}}}}','"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""

from airflow.sdk import DAG, Asset, AssetAlias, task

RAW, ORDERS, RATES = Asset("raw"), Asset("orders", extra={"unit": "rows"}), Asset("rates")
EXPORTS = AssetAlias("exports")

with DAG("orders", params={"feed": "good"}, tags=["graph_revision:v1", "sales"], description="Orders, größer ✓"):

    @task(outlets=[RAW])
    def extract(ti):
        ti.xcom_push("source", {"name": "it''s 100% größer ✓", "rows": [1, 2.5, None]})
        return ["north", "south"]

    @task.branch
    def route():
        return "load"

    @task(map_index_template="{{ task.op_kwargs[''region''] }}")
    def load(region, params, ti):
        print(f"loading {region} ✓")
        if region == "south" and params["feed"] != "good" and ti.try_number == 1:
            raise ValueError("The feed is corrupt.")
        return len(region)

    @task
    def nothing_new():
        pass

    @task(trigger_rule="none_failed_min_one_success", outlets=[ORDERS, EXPORTS])
    def publish(outlet_events):
        outlet_events[EXPORTS].add(Asset("orders_csv"), extra={"rows": 10})

    @task.bash(trigger_rule="all_done")
    def clean_up():
        return "test {{ params.feed }} != stuck"

    regions = extract()
    regions >> route() >> [load.expand(region=regions), nothing_new()] >> publish() >> clean_up()

for dag_id, schedule in {"report": [ORDERS], "priced": ORDERS & RATES}.items():
    with DAG(dag_id, schedule=schedule):

        @task
        def count(triggering_asset_events):
            return sorted([asset.name, len(events)] for asset, events in triggering_asset_events.items())

        count()
');
INSERT INTO "dag_version" VALUES(2,'270e1ea1aa15455dbbea147560327354','report',1,'0f261b0f1d562e36b5573de34fdbadcb6b8521fb2a01f83dd95e2e29e549b0b3','81f7d60cff24d799fa38050fe684863e0add8b828f80c17c0ed5f6bf64b80c15','81f7d60cff24d799fa38050fe684863e0add8b828f80c17c0ed5f6bf64b80c15','7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242','{"root":"/srv/verdag-recording/site/project/dags","file":"orders.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}','2026-12-30 07:48:04.969182',NULL,'{"schema_version":"1.0","dag_id":"report","requires":["assets"],"asset_condition":{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"}]},"tasks":[{"task_id":"count","type":"airflow"}],"about":{"file":"orders.py","line":42,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","owners":["airflow"],"timetable_summary":"Asset","timetable_description":"Triggered by assets","asset_extras":{"orders":{"unit":"rows"}},"tasks":{"count":{"file":"orders.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}','"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""

from airflow.sdk import DAG, Asset, AssetAlias, task

RAW, ORDERS, RATES = Asset("raw"), Asset("orders", extra={"unit": "rows"}), Asset("rates")
EXPORTS = AssetAlias("exports")

with DAG("orders", params={"feed": "good"}, tags=["graph_revision:v1", "sales"], description="Orders, größer ✓"):

    @task(outlets=[RAW])
    def extract(ti):
        ti.xcom_push("source", {"name": "it''s 100% größer ✓", "rows": [1, 2.5, None]})
        return ["north", "south"]

    @task.branch
    def route():
        return "load"

    @task(map_index_template="{{ task.op_kwargs[''region''] }}")
    def load(region, params, ti):
        print(f"loading {region} ✓")
        if region == "south" and params["feed"] != "good" and ti.try_number == 1:
            raise ValueError("The feed is corrupt.")
        return len(region)

    @task
    def nothing_new():
        pass

    @task(trigger_rule="none_failed_min_one_success", outlets=[ORDERS, EXPORTS])
    def publish(outlet_events):
        outlet_events[EXPORTS].add(Asset("orders_csv"), extra={"rows": 10})

    @task.bash(trigger_rule="all_done")
    def clean_up():
        return "test {{ params.feed }} != stuck"

    regions = extract()
    regions >> route() >> [load.expand(region=regions), nothing_new()] >> publish() >> clean_up()

for dag_id, schedule in {"report": [ORDERS], "priced": ORDERS & RATES}.items():
    with DAG(dag_id, schedule=schedule):

        @task
        def count(triggering_asset_events):
            return sorted([asset.name, len(events)] for asset, events in triggering_asset_events.items())

        count()
');
INSERT INTO "dag_version" VALUES(3,'ec07c0e643164a0f9133d350fa5a271e','priced',1,'dec456cc8dbaeb4e65baa15919ddac6887e9a167aa522665d2619fb94963f1f8','84bf7c0ed1544606db12bc86fb6abe34aa854506fa508f480517c4a010423bbe','84bf7c0ed1544606db12bc86fb6abe34aa854506fa508f480517c4a010423bbe','7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242','{"root":"/srv/verdag-recording/site/project/dags","file":"orders.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}','2026-12-30 07:48:04.969182',NULL,'{"schema_version":"1.0","dag_id":"priced","requires":["assets"],"asset_condition":{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"asset","name":"rates","uri":"rates"}]},"tasks":[{"task_id":"count","type":"airflow"}],"about":{"file":"orders.py","line":42,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","owners":["airflow"],"timetable_summary":"Asset","timetable_description":"Triggered by assets","asset_extras":{"orders":{"unit":"rows"}},"tasks":{"count":{"file":"orders.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}','"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""

from airflow.sdk import DAG, Asset, AssetAlias, task

RAW, ORDERS, RATES = Asset("raw"), Asset("orders", extra={"unit": "rows"}), Asset("rates")
EXPORTS = AssetAlias("exports")

with DAG("orders", params={"feed": "good"}, tags=["graph_revision:v1", "sales"], description="Orders, größer ✓"):

    @task(outlets=[RAW])
    def extract(ti):
        ti.xcom_push("source", {"name": "it''s 100% größer ✓", "rows": [1, 2.5, None]})
        return ["north", "south"]

    @task.branch
    def route():
        return "load"

    @task(map_index_template="{{ task.op_kwargs[''region''] }}")
    def load(region, params, ti):
        print(f"loading {region} ✓")
        if region == "south" and params["feed"] != "good" and ti.try_number == 1:
            raise ValueError("The feed is corrupt.")
        return len(region)

    @task
    def nothing_new():
        pass

    @task(trigger_rule="none_failed_min_one_success", outlets=[ORDERS, EXPORTS])
    def publish(outlet_events):
        outlet_events[EXPORTS].add(Asset("orders_csv"), extra={"rows": 10})

    @task.bash(trigger_rule="all_done")
    def clean_up():
        return "test {{ params.feed }} != stuck"

    regions = extract()
    regions >> route() >> [load.expand(region=regions), nothing_new()] >> publish() >> clean_up()

for dag_id, schedule in {"report": [ORDERS], "priced": ORDERS & RATES}.items():
    with DAG(dag_id, schedule=schedule):

        @task
        def count(triggering_asset_events):
            return sorted([asset.name, len(events)] for asset, events in triggering_asset_events.items())

        count()
');
INSERT INTO "dag_version" VALUES(4,'9ed754bfbe974aaf9ef80a81664ec85a','waiting',1,'4532836aeacaa8928cc8c245be4f2e3194b9caf67b1fc0a405099fa4d8b09462','40ae7ca1296f329f6d6941e7869294f8a2f354fb238768661459fe8c17ca8765','40ae7ca1296f329f6d6941e7869294f8a2f354fb238768661459fe8c17ca8765','725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c','{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}','2026-12-30 07:48:05.120604',NULL,'{"schema_version":"1.0","dag_id":"waiting","requires":["branching","mapping"],"max_active_runs":1,"tasks":[{"task_id":"running","type":"airflow","mapping":{"length":{"kind":"fixed","length":2}},"retries":1,"retry_delay":0.0,"pool":"warehouse"},{"task_id":"deferred","type":"airflow"},{"task_id":"retrying","type":"airflow","retries":1,"retry_delay":3600.0},{"task_id":"rescheduled","type":"airflow"},{"task_id":"pooled","type":"airflow","retries":1,"retry_delay":0.0,"pool":"closed"},{"task_id":"chosen","type":"airflow","depends_on":["choose","deferred","pooled","rescheduled","retrying","running"]},{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":31,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"running":{"file":"unfinished.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"deferred":{"file":"unfinished.py","line":49,"operator":"Defers","classpath":"unfinished.Defers","owner":"airflow"},"retrying":{"file":"unfinished.py","line":49,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"rescheduled":{"file":"unfinished.py","line":49,"operator":"@task.sensor","classpath":"airflow.providers.standard.decorators.sensor.DecoratedSensorOperator","owner":"airflow","ui_color":"#e6f1f2","template_fields":["op_args","op_kwargs"]},"pooled":{"file":"unfinished.py","line":50,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"chosen":{"file":"unfinished.py","line":51,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"choose":{"file":"unfinished.py","line":52,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"passed_over":{"file":"unfinished.py","line":52,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}','"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO "dag_version" VALUES(5,'65c94021cc944b5eb7bfcc2ceaecda7b','daily',1,'3ec7c246d1a1bd6b90d61482b9a309d8d6af54892195a999a9491a1960099618','b5f50d4c9d813459807b457cd7badccae2fb4721be766a7f75e4273465a4175d','b5f50d4c9d813459807b457cd7badccae2fb4721be766a7f75e4273465a4175d','725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c','{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}','2026-12-30 07:48:05.120604',NULL,'{"schema_version":"1.0","dag_id":"daily","requires":["schedule"],"schedule":{"kind":"cron_trigger","expressions":["0 0 * * *"]},"start_date":"2024-01-01T00:00:00Z","end_date":"2024-01-03T00:00:00Z","catchup":true,"max_active_runs":1,"tasks":[{"task_id":"work","type":"airflow","retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":57,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_summary":"0 0 * * *","timetable_description":"At 00:00","tasks":{"work":{"file":"unfinished.py","line":58,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}','"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO "dag_version" VALUES(6,'c2f42f5442164500955c0f6b1bacfeb7','interrupted',1,'10de89272ba9df0b53bc286264aa10c82d43f6ee6d2c945b4e70078d694dd831','3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef','3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef','725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c','{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}','2026-12-30 07:48:05.120604',NULL,'{"schema_version":"1.0","dag_id":"interrupted","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":60,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":61,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}','"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO "dag_version" VALUES(7,'4a9049d39ef947d1ae9cb20e4409ba08','remote',1,'8a8a0761b4c971ea198f61ed68ddcab6d41d343a82f51cc7273120d2c27ba17c','df7f66acb3c668c752a8d6fc9fd57d2218d0d1c41c6689e80fa3ab8b0557f694','df7f66acb3c668c752a8d6fc9fd57d2218d0d1c41c6689e80fa3ab8b0557f694','725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c','{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}','2026-12-30 07:48:05.120604',NULL,'{"schema_version":"1.0","dag_id":"remote","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"},"queue":"pods"},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":63,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":64,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}','"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO "dag_version" VALUES(8,'09fab0fc01284a499268f8dc18d2fd33','orders',NULL,'28c69aa2543990ffccf14fb85391f35690f17ec33c668c0ada5197c6601cfb04','2a6ed3eedc27123e3316e64564e5a7112220374ca43d53a94c50ead997804cb7','v1','7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242','{"root":"/srv/verdag-recording/site/project/dags","file":"orders.py"}','2026-12-30 07:48:32.617735','{"dag_id":"orders","graph_revision":"v1","expected_run_state":"success","task_inventory":["extract","route","load","nothing_new","publish","clean_up"],"required_success":["extract","route","publish","clean_up"],"not_failed":["load","nothing_new"],"one_of":[["load","nothing_new"]],"owners":{"dag":"sales"},"hold_asset_events":true}','{"schema_version":"1.0","dag_id":"orders","requires":["assets","branching","mapping"],"tasks":[{"task_id":"extract","type":"airflow","outlets":[{"kind":"asset","name":"raw","uri":"raw"}]},{"task_id":"route","type":"airflow","depends_on":["extract"],"branch":{"kind":"branch"}},{"task_id":"load","type":"airflow","depends_on":["extract","route"],"mapping":{"length":{"kind":"output","task_id":"extract"}}},{"task_id":"nothing_new","type":"airflow","depends_on":["route"]},{"task_id":"publish","type":"airflow","depends_on":["load","nothing_new"],"trigger_rule":"none_failed_min_one_success","outlets":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"alias","name":"exports"}]},{"task_id":"clean_up","type":"airflow","depends_on":["publish"],"trigger_rule":"all_done"}],"about":{"file":"orders.py","line":8,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","description":"Orders, größer ✓","owners":["airflow"],"tags":["graph_revision:v1","sales"],"timetable_description":"Never, external triggers only","params":{"feed":{"value":"good","description":null,"schema":{}}},"asset_extras":{"orders":{"unit":"rows"}},"tasks":{"extract":{"file":"orders.py","line":38,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"route":{"file":"orders.py","line":39,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["load"]]},"load":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"takes_results_of":["extract"]},"nothing_new":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"publish":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"clean_up":{"file":"orders.py","line":39,"operator":"@task.bash","classpath":"airflow.providers.standard.decorators.bash._BashDecoratedOperator","owner":"airflow","ui_color":"#f0ede4","template_fields":["op_args","op_kwargs","bash_command","env","cwd"]}}}}','"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""

from airflow.sdk import DAG, Asset, AssetAlias, task

RAW, ORDERS, RATES = Asset("raw"), Asset("orders", extra={"unit": "rows"}), Asset("rates")
EXPORTS = AssetAlias("exports")

with DAG("orders", params={"feed": "good"}, tags=["graph_revision:v1", "sales"], description="Orders, größer ✓"):

    @task(outlets=[RAW])
    def extract(ti):
        ti.xcom_push("source", {"name": "it''s 100% größer ✓", "rows": [1, 2.5, None]})
        return ["north", "south"]

    @task.branch
    def route():
        return "load"

    @task(map_index_template="{{ task.op_kwargs[''region''] }}")
    def load(region, params, ti):
        print(f"loading {region} ✓")
        if region == "south" and params["feed"] != "good" and ti.try_number == 1:
            raise ValueError("The feed is corrupt.")
        return len(region)

    @task
    def nothing_new():
        pass

    @task(trigger_rule="none_failed_min_one_success", outlets=[ORDERS, EXPORTS])
    def publish(outlet_events):
        outlet_events[EXPORTS].add(Asset("orders_csv"), extra={"rows": 10})

    @task.bash(trigger_rule="all_done")
    def clean_up():
        return "test {{ params.feed }} != stuck"

    regions = extract()
    regions >> route() >> [load.expand(region=regions), nothing_new()] >> publish() >> clean_up()

for dag_id, schedule in {"report": [ORDERS], "priced": ORDERS & RATES}.items():
    with DAG(dag_id, schedule=schedule):

        @task
        def count(triggering_asset_events):
            return sorted([asset.name, len(events)] for asset, events in triggering_asset_events.items())

        count()
');
INSERT INTO "dag_version" VALUES(9,'f827a4432eaa45b0bdf5f5264387f569','batches',1,'890dc42f9ae3701ce9705c804e992b3a2dd9dac33c737c74fba66ec0663f634f','79e558c2601005de8834d7cf6a71e105f76be5fd9e96318f65c19bcd027bf66d','79e558c2601005de8834d7cf6a71e105f76be5fd9e96318f65c19bcd027bf66d','9acc9a08ad88fe877344465b03861d62d46aec0050eb2f4ccbafcf5cd3184d5c','{"root":"/srv/verdag-recording/site/project/batches","file":"dag.json","digest":"750416274aad03f3e8803266b768c3fd2e708bca0fc97e1502607960dddc0272"}','2026-12-30 07:48:34.312063',NULL,'{"schema_version":"1.0","dag_id":"batches","requires":["branching"],"tasks":[{"task_id":"route","type":"python","branch":{"kind":"branch"},"entrypoint":"steps:route"},{"task_id":"small","type":"bash","depends_on":["route"],"command":"echo one batch"},{"task_id":"large","type":"bash","depends_on":["route"],"command":"echo many batches","retries":2},{"task_id":"done","type":"empty","depends_on":["large","small"],"trigger_rule":"none_failed_min_one_success"}],"about":{}}','{
  "schema_version": "1.0",
  "dag_id": "batches",
  "requires": [
    "branching"
  ],
  "tasks": [
    {
      "task_id": "route",
      "type": "python",
      "depends_on": [],
      "trigger_rule": "all_success",
      "branch": {
        "kind": "branch"
      },
      "entrypoint": "steps:route"
    },
    {
      "task_id": "small",
      "type": "bash",
      "depends_on": [
        "route"
      ],
      "trigger_rule": "all_success",
      "command": "echo one batch"
    },
    {
      "task_id": "large",
      "type": "bash",
      "depends_on": [
        "route"
      ],
      "trigger_rule": "all_success",
      "command": "echo many batches",
      "retries": 2
    },
    {
      "task_id": "done",
      "type": "empty",
      "depends_on": [
        "large",
        "small"
      ],
      "trigger_rule": "none_failed_min_one_success"
    }
  ],
  "about": {}
}');
INSERT INTO "dag_version" VALUES(10,'0441e7eef9224e4392f5d8c483fb623d','interrupted',NULL,'69bf55a6618ca8e82992d17c7efd6a965976d814a8b2f61cd2631c665b37d34c','3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef','3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef','725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c','{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py"}','2026-12-30 07:48:41.953093',NULL,'{"schema_version":"1.0","dag_id":"interrupted","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":60,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":61,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}','"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO "dag_version" VALUES(11,'94991ca555104b568970eea257d6153e','waiting',2,'3d9ba06b48eecbe10000cf2cb4a515e2cfa683a961f8854067763da4f9245fde','40ae7ca1296f329f6d6941e7869294f8a2f354fb238768661459fe8c17ca8765','40ae7ca1296f329f6d6941e7869294f8a2f354fb238768661459fe8c17ca8765','725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c','{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"2a94a0f660cd4defb663565208cc9466697df32429f4381486d7f0f0909f8712"}','2026-12-30 07:48:44.538157',NULL,'{"schema_version":"1.0","dag_id":"waiting","requires":["branching","mapping"],"max_active_runs":1,"tasks":[{"task_id":"running","type":"airflow","mapping":{"length":{"kind":"fixed","length":2}},"retries":1,"retry_delay":0.0,"pool":"warehouse"},{"task_id":"deferred","type":"airflow"},{"task_id":"retrying","type":"airflow","retries":1,"retry_delay":3600.0},{"task_id":"rescheduled","type":"airflow"},{"task_id":"pooled","type":"airflow","retries":1,"retry_delay":0.0,"pool":"closed"},{"task_id":"chosen","type":"airflow","depends_on":["choose","deferred","pooled","rescheduled","retrying","running"]},{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":31,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"running":{"file":"unfinished.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"deferred":{"file":"unfinished.py","line":49,"operator":"Defers","classpath":"unfinished.Defers","owner":"airflow"},"retrying":{"file":"unfinished.py","line":49,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"rescheduled":{"file":"unfinished.py","line":49,"operator":"@task.sensor","classpath":"airflow.providers.standard.decorators.sensor.DecoratedSensorOperator","owner":"airflow","ui_color":"#e6f1f2","template_fields":["op_args","op_kwargs"]},"pooled":{"file":"unfinished.py","line":50,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"chosen":{"file":"unfinished.py","line":51,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"choose":{"file":"unfinished.py","line":52,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"passed_over":{"file":"unfinished.py","line":52,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}','"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO "dag_version" VALUES(12,'b0714dd0249643a1b47af6c78cb8ec14','daily',2,'b8cf33f9147717ed5e3c872941f27b02bd91640a7e149a713861e5d52e925d69','b5f50d4c9d813459807b457cd7badccae2fb4721be766a7f75e4273465a4175d','b5f50d4c9d813459807b457cd7badccae2fb4721be766a7f75e4273465a4175d','725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c','{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"2a94a0f660cd4defb663565208cc9466697df32429f4381486d7f0f0909f8712"}','2026-12-30 07:48:44.538157',NULL,'{"schema_version":"1.0","dag_id":"daily","requires":["schedule"],"schedule":{"kind":"cron_trigger","expressions":["0 0 * * *"]},"start_date":"2024-01-01T00:00:00Z","end_date":"2024-01-03T00:00:00Z","catchup":true,"max_active_runs":1,"tasks":[{"task_id":"work","type":"airflow","retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":57,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_summary":"0 0 * * *","timetable_description":"At 00:00","tasks":{"work":{"file":"unfinished.py","line":58,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}','"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO "dag_version" VALUES(13,'19de1d9f41d4474da7458578094257f6','interrupted',2,'91196a0a2837a309d2ea492817eacb96f1974f70e7b9680d879c9319ced93e95','3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef','3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef','725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c','{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"2a94a0f660cd4defb663565208cc9466697df32429f4381486d7f0f0909f8712"}','2026-12-30 07:48:44.538157',NULL,'{"schema_version":"1.0","dag_id":"interrupted","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":60,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":61,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}','"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO "dag_version" VALUES(14,'2fd1eea66e0c4054a29b8efadc01fc75','remote',2,'1039fc9bd8de02c6ca875c74a58fafa0fdc253fd811b3efb490e6252989277bb','df7f66acb3c668c752a8d6fc9fd57d2218d0d1c41c6689e80fa3ab8b0557f694','df7f66acb3c668c752a8d6fc9fd57d2218d0d1c41c6689e80fa3ab8b0557f694','725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c','{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"2a94a0f660cd4defb663565208cc9466697df32429f4381486d7f0f0909f8712"}','2026-12-30 07:48:44.538157',NULL,'{"schema_version":"1.0","dag_id":"remote","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"},"queue":"pods"},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":63,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":64,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}','"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
CREATE TABLE event_log (
	"key" INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	event TEXT NOT NULL, 
	user TEXT, 
	dag_id TEXT, 
	run_id TEXT, 
	task_id TEXT, 
	map_index INTEGER, 
	try_number INTEGER, 
	extra TEXT, 
	CONSTRAINT pk_event_log PRIMARY KEY ("key")
);
INSERT INTO "event_log" VALUES(1,'2026-12-30 07:48:07.641432','create_user',NULL,NULL,NULL,NULL,NULL,NULL,'{"username": "admin", "role": "admin"}');
INSERT INTO "event_log" VALUES(2,'2026-12-30 07:48:09.425488','set_variable','recorder',NULL,NULL,NULL,NULL,NULL,'{"key": "region"}');
INSERT INTO "event_log" VALUES(3,'2026-12-30 07:48:10.972649','set_connection','recorder',NULL,NULL,NULL,NULL,NULL,'{"conn_id": "warehouse"}');
INSERT INTO "event_log" VALUES(4,'2026-12-30 07:48:11.213837','post_variable','admin',NULL,NULL,NULL,NULL,NULL,'{"key": "api_token", "fields": ["value"]}');
INSERT INTO "event_log" VALUES(5,'2026-12-30 07:48:11.225695','post_pool','admin',NULL,NULL,NULL,NULL,NULL,'{"name": "warehouse", "fields": ["description", "include_deferred", "slots"]}');
INSERT INTO "event_log" VALUES(6,'2026-12-30 07:48:11.236622','post_pool','admin',NULL,NULL,NULL,NULL,NULL,'{"name": "closed", "fields": ["slots"]}');
INSERT INTO "event_log" VALUES(7,'2026-12-30 07:48:12.068652','create_user','recorder',NULL,NULL,NULL,NULL,NULL,'{"username": "viewer", "role": "viewer"}');
INSERT INTO "event_log" VALUES(8,'2026-12-30 07:48:14.470000','create_user','recorder',NULL,NULL,NULL,NULL,NULL,'{"username": "operator", "role": "operator"}');
INSERT INTO "event_log" VALUES(9,'2026-12-30 07:48:17.162937','logout','operator',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(10,'2026-12-30 07:48:17.829154','favorite_dag','admin','orders',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(11,'2026-12-30 07:48:17.859475','set_asset_state_store','admin',NULL,NULL,NULL,NULL,NULL,'{"asset_id": 1, "key": "watermark"}');
INSERT INTO "event_log" VALUES(12,'2026-12-30 07:48:17.883116','patch_dag','admin','orders',NULL,NULL,NULL,NULL,'{"is_paused": false}');
INSERT INTO "event_log" VALUES(13,'2026-12-30 07:48:17.924345','patch_dag','admin','report',NULL,NULL,NULL,NULL,'{"is_paused": false}');
INSERT INTO "event_log" VALUES(14,'2026-12-30 07:48:17.952461','patch_dag','admin','priced',NULL,NULL,NULL,NULL,'{"is_paused": false}');
INSERT INTO "event_log" VALUES(15,'2026-12-30 07:48:17.983466','trigger_dag_run','admin','orders','accepted',NULL,NULL,NULL,'{"triggered_by": "rest_api"}');
INSERT INTO "event_log" VALUES(16,'2026-12-30 07:48:18.123317','trigger_dag_run','admin','orders','false_green',NULL,NULL,NULL,'{"triggered_by": "rest_api"}');
INSERT INTO "event_log" VALUES(17,'2026-12-30 07:48:18.201481','trigger_dag_run','admin','orders','failed',NULL,NULL,NULL,'{"triggered_by": "rest_api"}');
INSERT INTO "event_log" VALUES(18,'2026-12-30 07:48:18.280953','trigger_dag_run','admin','orders','marked',NULL,NULL,NULL,'{"triggered_by": "rest_api"}');
INSERT INTO "event_log" VALUES(19,'2026-12-30 07:48:18.330419','trigger_dag_run','admin','orders','cleared',NULL,NULL,NULL,'{"triggered_by": "rest_api"}');
INSERT INTO "event_log" VALUES(20,'2026-12-30 07:48:23.550917','patch_task_instance','recorder','orders','marked','load',1,1,'{"new_state": "success"}');
INSERT INTO "event_log" VALUES(21,'2026-12-30 07:48:23.550917','note','recorder','orders','marked','load',1,1,'{"note": "Loaded by hand"}');
INSERT INTO "event_log" VALUES(22,'2026-12-30 07:48:27.225601','post_clear_task_instances','recorder','orders','cleared',NULL,NULL,NULL,'{"instances": 6, "first": ["clean_up", "load[0]", "load[1]", "nothing_new", "publish", "route"]}');
INSERT INTO "event_log" VALUES(23,'2026-12-30 07:48:28.707632','note','admin','orders','failed',NULL,NULL,NULL,'{"note": "The feed was stuck."}');
INSERT INTO "event_log" VALUES(24,'2026-12-30 07:48:34.653822','trigger_dag_run','admin','batches','while_paused',NULL,NULL,NULL,'{"triggered_by": "rest_api"}');
INSERT INTO "event_log" VALUES(25,'2026-12-30 07:48:35.394687','create_backfill','recorder','daily',NULL,NULL,NULL,NULL,'{"backfill_id": 1}');
INSERT INTO "event_log" VALUES(26,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-04T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(27,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-05T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(28,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-06T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(29,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-07T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(30,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-08T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(31,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-09T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(32,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-10T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(33,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-11T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(34,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-12T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(35,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-13T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(36,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-14T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(37,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-15T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(38,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-16T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(39,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-17T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(40,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-18T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(41,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-19T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(42,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-20T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(43,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-21T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(44,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-22T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(45,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-23T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(46,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-24T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(47,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-25T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(48,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-26T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(49,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-27T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(50,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-28T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(51,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-29T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(52,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-30T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(53,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-01-31T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(54,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-01T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(55,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-02T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(56,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-03T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(57,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-04T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(58,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-05T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(59,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-06T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(60,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-07T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(61,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-08T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(62,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-09T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(63,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-10T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(64,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-11T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(65,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-12T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(66,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-13T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(67,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-14T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(68,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-15T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(69,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-16T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(70,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-17T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(71,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-18T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(72,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-19T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(73,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-20T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(74,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-21T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(75,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-22T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(76,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-23T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(77,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-24T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(78,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-25T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(79,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-26T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(80,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-27T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(81,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-02-28T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(82,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-01T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(83,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-02T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(84,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-03T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(85,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-04T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(86,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-05T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(87,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-06T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(88,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-07T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(89,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-08T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(90,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-09T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(91,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-10T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(92,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-11T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(93,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-12T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(94,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-13T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(95,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-14T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(96,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-15T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(97,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-16T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(98,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-17T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(99,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-18T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(100,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-19T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(101,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-20T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(102,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-21T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(103,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-22T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(104,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-23T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(105,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-24T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(106,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-25T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(107,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-26T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(108,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-27T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(109,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-28T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(110,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-29T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(111,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-30T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(112,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-03-31T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(113,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-01T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(114,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-02T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(115,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-03T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(116,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-04T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(117,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-05T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(118,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-06T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(119,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-07T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(120,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-08T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(121,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-09T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(122,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-10T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(123,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-11T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(124,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-12T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(125,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-13T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(126,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-14T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(127,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-15T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(128,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-16T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(129,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-17T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(130,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-18T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(131,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-19T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(132,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-20T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(133,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-21T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(134,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-22T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(135,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-23T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(136,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-24T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(137,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-25T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(138,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-26T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(139,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-27T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(140,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-28T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(141,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-29T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(142,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-04-30T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(143,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-01T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(144,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-02T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(145,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-03T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(146,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-04T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(147,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-05T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(148,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-06T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(149,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-07T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(150,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-08T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(151,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-09T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(152,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-10T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(153,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-11T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(154,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-12T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(155,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-13T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(156,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-14T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(157,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-15T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(158,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-16T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(159,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-17T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(160,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-18T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(161,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-19T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(162,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-20T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(163,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-21T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(164,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-22T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(165,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-23T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(166,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-24T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(167,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-25T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(168,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-26T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(169,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-27T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(170,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-28T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(171,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-29T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(172,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-30T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(173,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-05-31T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(174,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-01T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(175,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-02T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(176,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-03T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(177,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-04T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(178,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-05T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(179,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-06T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(180,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-07T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(181,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-08T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(182,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-09T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(183,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-10T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(184,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-11T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(185,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-12T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(186,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-13T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(187,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-14T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(188,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-15T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(189,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-16T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(190,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-17T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(191,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-18T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(192,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-19T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(193,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-20T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(194,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-21T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(195,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-22T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(196,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-23T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(197,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-24T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(198,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-25T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(199,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-26T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(200,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-27T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(201,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-28T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(202,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-29T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(203,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-06-30T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(204,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-01T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(205,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-02T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(206,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-03T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(207,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-04T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(208,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-05T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(209,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-06T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(210,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-07T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(211,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-08T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(212,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-09T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(213,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-10T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(214,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-11T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(215,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-12T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(216,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-13T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(217,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-14T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(218,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-15T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(219,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-16T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(220,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-17T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(221,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-18T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(222,'2026-12-30 07:48:35.717362','delete_dag_run','admin','daily','backfill__2023-07-19T00:00:00+00:00',NULL,NULL,NULL,NULL);
INSERT INTO "event_log" VALUES(223,'2026-12-30 07:48:35.923447','patch_dag','admin','daily',NULL,NULL,NULL,NULL,'{"is_paused": false}');
INSERT INTO "event_log" VALUES(224,'2026-12-30 07:48:35.947240','patch_dag','admin','waiting',NULL,NULL,NULL,NULL,'{"is_paused": false}');
INSERT INTO "event_log" VALUES(225,'2026-12-30 07:48:35.966606','trigger_dag_run','admin','waiting','under_way',NULL,NULL,NULL,'{"triggered_by": "rest_api"}');
INSERT INTO "event_log" VALUES(226,'2026-12-30 07:48:35.983417','trigger_dag_run','admin','waiting','queued',NULL,NULL,NULL,'{"triggered_by": "rest_api"}');
CREATE TABLE favorite (
	user TEXT NOT NULL, 
	dag_id TEXT NOT NULL, 
	CONSTRAINT pk_favorite PRIMARY KEY (user, dag_id), 
	CONSTRAINT fk_favorite_dag_id FOREIGN KEY(dag_id) REFERENCES dag (dag_id) ON DELETE CASCADE
);
INSERT INTO "favorite" VALUES('admin','orders');
CREATE TABLE held_update (
	run_key INTEGER NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	try_number INTEGER NOT NULL, 
	updates TEXT NOT NULL, 
	CONSTRAINT pk_held_update PRIMARY KEY (run_key, task_id, map_index), 
	CONSTRAINT fk_held_update_run_key FOREIGN KEY(run_key) REFERENCES dag_run ("key") ON DELETE CASCADE
);
INSERT INTO "held_update" VALUES(3,'extract',-1,1,'[{"asset":{"kind":"asset","name":"raw","uri":"raw"}}]');
INSERT INTO "held_update" VALUES(2,'extract',-1,1,'[{"asset":{"kind":"asset","name":"raw","uri":"raw"}}]');
INSERT INTO "held_update" VALUES(4,'extract',-1,1,'[{"asset":{"kind":"asset","name":"raw","uri":"raw"}}]');
INSERT INTO "held_update" VALUES(4,'publish',-1,1,'[{"asset":{"kind":"asset","name":"orders","uri":"orders"}},{"asset":{"kind":"asset","name":"orders_csv","uri":"orders_csv"},"extra":{"rows":10},"aliases":["exports"]}]');
CREATE TABLE import_error (
	"key" INTEGER NOT NULL, 
	file TEXT NOT NULL, 
	message TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_import_error PRIMARY KEY ("key"), 
	CONSTRAINT uq_import_error_file UNIQUE (file)
);
INSERT INTO "import_error" VALUES(1,'broken.py','Traceback (most recent call last):
  File "/srv/verdag-recording/site/project/dags/broken.py", line 3, in <module>
    raise RuntimeError("This file is broken.")
RuntimeError: This file is broken.

broken.py:3: RuntimeError: This file is broken.
Correct the file: it must import without an error, as it must for Airflow.','2026-12-30 07:48:04.923930');
CREATE TABLE inbox (
	"key" INTEGER NOT NULL, 
	run_key INTEGER NOT NULL, 
	event TEXT NOT NULL, 
	CONSTRAINT pk_inbox PRIMARY KEY ("key"), 
	CONSTRAINT fk_inbox_run_key FOREIGN KEY(run_key) REFERENCES dag_run ("key") ON DELETE CASCADE
);
CREATE TABLE log_piece (
	log TEXT NOT NULL, 
	stop BIGINT NOT NULL, 
	run_key INTEGER NOT NULL, 
	piece_id TEXT NOT NULL, 
	lines BLOB NOT NULL, 
	CONSTRAINT pk_log_piece PRIMARY KEY (log, stop), 
	CONSTRAINT fk_log_piece_run_key FOREIGN KEY(run_key) REFERENCES dag_run ("key") ON DELETE CASCADE, 
	CONSTRAINT uq_log_piece_piece_id UNIQUE (piece_id)
);
CREATE TABLE notice (
	"key" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	body TEXT NOT NULL, 
	failures INTEGER NOT NULL, 
	due_at DATETIME NOT NULL, 
	created_at DATETIME NOT NULL
);
INSERT INTO "notice" VALUES(1,'{"format":1,"id":"73adafd1b2eb491584c02beabb17ca75","event":"run_not_accepted","text":"orders failed ended failed and was not accepted: REPAIR.","dag_id":"orders","run_id":"failed","logical_date":null,"ended_at":"2026-12-30T07:48:19.557788Z","state":"failed","decision":"REPAIR","reasons":["`load[1]` failed: it raised ValueError: The feed is corrupt.","`clean_up` failed: it raised AirflowException: Bash command failed. The command returned a non-zero exit code 1.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","One of `load` and `nothing_new` must succeed, and none did.","The run''s state is `failed`, not `success`."],"owners":{"dag":"sales"}}',7,'2026-12-30 07:50:28.561049','2026-12-30 07:48:19.557788');
INSERT INTO "notice" VALUES(2,'{"format":1,"id":"f46506415f714304bf96a1449c17dc20","event":"run_not_accepted","text":"orders marked ended success and was not accepted: REPAIR.","dag_id":"orders","run_id":"marked","logical_date":null,"ended_at":"2026-12-30T07:48:19.941390Z","state":"success","decision":"REPAIR","reasons":["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."],"owners":{"dag":"sales"}}',7,'2026-12-30 07:50:28.685817','2026-12-30 07:48:19.941390');
INSERT INTO "notice" VALUES(3,'{"format":1,"id":"069953102f1e4b56a54d884ffca30be6","event":"run_not_accepted","text":"orders false_green ended success and was not accepted: REPAIR.","dag_id":"orders","run_id":"false_green","logical_date":null,"ended_at":"2026-12-30T07:48:19.941390Z","state":"success","decision":"REPAIR","reasons":["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."],"owners":{"dag":"sales"}}',7,'2026-12-30 07:50:29.115590','2026-12-30 07:48:19.941390');
INSERT INTO "notice" VALUES(4,'{"format":1,"id":"e5372e56e0f445e5ac69d9e8f4d2966e","event":"run_not_accepted","text":"orders cleared ended success and was not accepted: REPAIR.","dag_id":"orders","run_id":"cleared","logical_date":null,"ended_at":"2026-12-30T07:48:20.026707Z","state":"success","decision":"REPAIR","reasons":["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."],"owners":{"dag":"sales"}}',7,'2026-12-30 07:50:29.416704','2026-12-30 07:48:20.026707');
INSERT INTO "notice" VALUES(5,'{"format":1,"id":"592db4ed970044c28aac831d64dce902","event":"run_not_accepted","text":"orders marked ended success and was not accepted: HOLD.","dag_id":"orders","run_id":"marked","logical_date":null,"ended_at":"2026-12-30T07:48:23.778419Z","state":"success","decision":"HOLD","reasons":["`load[1]` was marked `success` by recorder, and the contract does not have `allow_marked`."],"owners":{"dag":"sales"}}',7,'2026-12-30 07:50:32.559593','2026-12-30 07:48:23.778419');
CREATE TABLE owner (
	id TEXT NOT NULL, 
	serves BOOLEAN NOT NULL, 
	hostname TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	renewed_at DATETIME NOT NULL, 
	lease_until DATETIME NOT NULL, 
	CONSTRAINT pk_owner PRIMARY KEY (id)
);
INSERT INTO "owner" VALUES('26be795ec4f24b0d885da506187df7eb',1,'recorder',9431,'2026-12-30 07:49:23.019259','2026-12-30 07:50:23.019259');
CREATE TABLE pool (
	name TEXT NOT NULL, 
	slots INTEGER NOT NULL, 
	description TEXT, 
	include_deferred BOOLEAN NOT NULL, 
	CONSTRAINT pk_pool PRIMARY KEY (name)
);
INSERT INTO "pool" VALUES('default_pool',128,'Default pool',0);
INSERT INTO "pool" VALUES('warehouse',2,'Connections',1);
INSERT INTO "pool" VALUES('closed',0,NULL,0);
CREATE TABLE queued_event (
	dag_id TEXT NOT NULL, 
	event_key INTEGER NOT NULL, 
	asset_key INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	weighed BOOLEAN NOT NULL, 
	CONSTRAINT pk_queued_event PRIMARY KEY (dag_id, event_key), 
	CONSTRAINT fk_queued_event_dag_id FOREIGN KEY(dag_id) REFERENCES dag (dag_id) ON DELETE CASCADE, 
	CONSTRAINT fk_queued_event_event_key FOREIGN KEY(event_key) REFERENCES asset_event ("key") ON DELETE CASCADE
);
INSERT INTO "queued_event" VALUES('priced',2,1,'2026-12-30 07:48:20.026707',1);
INSERT INTO "queued_event" VALUES('priced',5,1,'2026-12-30 07:48:27.720569',1);
CREATE TABLE rendered_fields (
	run_key INTEGER NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	fields TEXT NOT NULL, 
	CONSTRAINT pk_rendered_fields PRIMARY KEY (run_key, task_id, map_index), 
	CONSTRAINT fk_rendered_fields_run_key FOREIGN KEY(run_key) REFERENCES dag_run ("key") ON DELETE CASCADE
);
INSERT INTO "rendered_fields" VALUES(1,'extract',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(2,'extract',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(3,'extract',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(4,'extract',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(5,'extract',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(1,'route',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(3,'route',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(2,'route',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(4,'route',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(5,'route',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(1,'load',0,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO "rendered_fields" VALUES(1,'load',1,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO "rendered_fields" VALUES(3,'load',0,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO "rendered_fields" VALUES(2,'load',0,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO "rendered_fields" VALUES(3,'load',1,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO "rendered_fields" VALUES(2,'load',1,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO "rendered_fields" VALUES(4,'load',0,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO "rendered_fields" VALUES(4,'load',1,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO "rendered_fields" VALUES(5,'load',1,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO "rendered_fields" VALUES(5,'load',0,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO "rendered_fields" VALUES(1,'publish',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(3,'clean_up',-1,'{"op_args":[],"op_kwargs":{},"bash_command":"test stuck != stuck","env":null,"cwd":null}');
INSERT INTO "rendered_fields" VALUES(2,'clean_up',-1,'{"op_args":[],"op_kwargs":{},"bash_command":"test corrupt != stuck","env":null,"cwd":null}');
INSERT INTO "rendered_fields" VALUES(4,'clean_up',-1,'{"op_args":[],"op_kwargs":{},"bash_command":"test corrupt != stuck","env":null,"cwd":null}');
INSERT INTO "rendered_fields" VALUES(5,'clean_up',-1,'{"op_args":[],"op_kwargs":{},"bash_command":"test corrupt != stuck","env":null,"cwd":null}');
INSERT INTO "rendered_fields" VALUES(1,'clean_up',-1,'{"op_args":[],"op_kwargs":{},"bash_command":"test good != stuck","env":null,"cwd":null}');
INSERT INTO "rendered_fields" VALUES(6,'count',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(4,'publish',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(5,'publish',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(7,'count',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(8,'extract',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(8,'route',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(8,'load',0,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO "rendered_fields" VALUES(8,'load',1,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO "rendered_fields" VALUES(8,'publish',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(8,'clean_up',-1,'{"op_args":[],"op_kwargs":{},"bash_command":"test good != stuck","env":null,"cwd":null}');
INSERT INTO "rendered_fields" VALUES(10,'work',-1,'{"templates_dict":null,"op_args":["False"],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(210,'work',-1,'{"templates_dict":null,"op_args":["False"],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(211,'choose',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(211,'running',0,'{"templates_dict":null,"op_args":[],"op_kwargs":{"held":false}}');
INSERT INTO "rendered_fields" VALUES(211,'running',1,'{"templates_dict":null,"op_args":[],"op_kwargs":{"held":true}}');
INSERT INTO "rendered_fields" VALUES(211,'retrying',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(211,'rescheduled',-1,'{"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(11,'work',-1,'{"templates_dict":null,"op_args":["True"],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(213,'work',-1,'{"templates_dict":null,"op_args":["True"],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(214,'choose',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(214,'chosen',-1,'{"templates_dict":null,"op_args":[true],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(215,'extract',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(215,'route',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(215,'load',1,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO "rendered_fields" VALUES(215,'load',0,'{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO "rendered_fields" VALUES(215,'publish',-1,'{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO "rendered_fields" VALUES(215,'clean_up',-1,'{"op_args":[],"op_kwargs":{},"bash_command":"test good != stuck","env":null,"cwd":null}');
CREATE TABLE revoked_token (
	id TEXT NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_revoked_token PRIMARY KEY (id)
);
INSERT INTO "revoked_token" VALUES('a7b34be8f70b4279b6a5b5dbc0acfc8b','2058-09-07 09:34:57.000000');
CREATE TABLE task_instance (
	run_key INTEGER NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	try_number INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	reason TEXT, 
	max_tries INTEGER NOT NULL, 
	decision TEXT, 
	error TEXT, 
	scheduled_at DATETIME, 
	queued_at DATETIME, 
	start_date DATETIME, 
	end_date DATETIME, 
	duration FLOAT, 
	updated_at DATETIME NOT NULL, 
	hostname TEXT, 
	pid INTEGER, 
	rendered_map_index TEXT, 
	token TEXT, 
	map_length INTEGER, 
	has_result BOOLEAN NOT NULL, 
	due_at DATETIME, 
	reschedules INTEGER NOT NULL, 
	first_poke_at DATETIME, 
	placements INTEGER NOT NULL, 
	deferral TEXT, 
	resumption TEXT, 
	pool TEXT NOT NULL, 
	pool_slots INTEGER NOT NULL, 
	queue TEXT NOT NULL, 
	operator TEXT, 
	operator_class TEXT, 
	display_name TEXT, 
	claimed_by TEXT, 
	heartbeat_at DATETIME, 
	note TEXT, 
	CONSTRAINT pk_task_instance PRIMARY KEY (run_key, task_id, map_index), 
	CONSTRAINT ck_task_instance_token_while_live CHECK ((token IS NOT NULL) = (state = 'queued' OR state = 'running' OR state = 'deferred')), 
	CONSTRAINT ck_task_instance_state_has_reason CHECK (state = 'none' OR reason IS NOT NULL), 
	CONSTRAINT fk_task_instance_run_key FOREIGN KEY(run_key) REFERENCES dag_run ("key") ON DELETE CASCADE
);
INSERT INTO "task_instance" VALUES(1,'extract',-1,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:18.047835','2026-12-30 07:48:18.047835','2026-12-30 07:48:18.204238','2026-12-30 07:48:18.435579',0.231341,'2026-12-30 07:48:18.447918','recorder',9981,NULL,NULL,2,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(1,'route',-1,1,'success','{"why":"succeeded"}',0,'{"kind":"follow","task_ids":["load"]}',NULL,'2026-12-30 07:48:18.447918','2026-12-30 07:48:18.447918','2026-12-30 07:48:18.539225','2026-12-30 07:48:18.631744',0.092519,'2026-12-30 07:48:18.631973','recorder',9993,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.branch','_BranchPythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(1,'nothing_new',-1,0,'skipped','{"why":"branch","causes":[["route",-1,"success"]]}',0,NULL,NULL,NULL,NULL,'2026-12-30 07:48:18.631973','2026-12-30 07:48:18.631973',0.0,'2026-12-30 07:48:18.631973',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(1,'publish',-1,1,'success','{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}',0,NULL,NULL,'2026-12-30 07:48:18.979742','2026-12-30 07:48:18.979742','2026-12-30 07:48:19.361340','2026-12-30 07:48:19.448202',0.086862,'2026-12-30 07:48:19.448447','recorder',10034,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(1,'clean_up',-1,1,'success','{"why":"rule","rule":"all_done","causes":[["publish",-1,"success"]]}',0,NULL,NULL,'2026-12-30 07:48:19.448447','2026-12-30 07:48:19.448447','2026-12-30 07:48:19.641048','2026-12-30 07:48:20.026061',0.385013,'2026-12-30 07:48:20.026707','recorder',10052,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.bash','_BashDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(2,'extract',-1,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:18.155349','2026-12-30 07:48:18.155349','2026-12-30 07:48:18.211605','2026-12-30 07:48:18.509739',0.298134,'2026-12-30 07:48:18.519925','recorder',9982,NULL,NULL,2,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(2,'route',-1,1,'success','{"why":"succeeded"}',0,'{"kind":"follow","task_ids":["load"]}',NULL,'2026-12-30 07:48:18.519925','2026-12-30 07:48:18.519925','2026-12-30 07:48:18.627205','2026-12-30 07:48:18.759722',0.132517,'2026-12-30 07:48:18.760050','recorder',9999,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.branch','_BranchPythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(2,'nothing_new',-1,0,'skipped','{"why":"branch","causes":[["route",-1,"success"]]}',0,NULL,NULL,NULL,NULL,'2026-12-30 07:48:18.760050','2026-12-30 07:48:18.760050',0.0,'2026-12-30 07:48:18.760050',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(2,'publish',-1,0,'upstream_failed','{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",1,"failed"]]}',0,NULL,NULL,NULL,NULL,'2026-12-30 07:48:19.283083','2026-12-30 07:48:19.283083',0.0,'2026-12-30 07:48:19.283083',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(2,'clean_up',-1,1,'success','{"why":"rule","rule":"all_done","causes":[["publish",-1,"upstream_failed"]]}',0,NULL,NULL,'2026-12-30 07:48:19.283083','2026-12-30 07:48:19.283083','2026-12-30 07:48:19.468808','2026-12-30 07:48:19.940821',0.472013,'2026-12-30 07:48:19.941390','recorder',10042,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.bash','_BashDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(3,'extract',-1,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:18.238482','2026-12-30 07:48:18.238482','2026-12-30 07:48:18.287524','2026-12-30 07:48:18.497695',0.210171,'2026-12-30 07:48:18.507592','recorder',9984,NULL,NULL,2,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(3,'route',-1,1,'success','{"why":"succeeded"}',0,'{"kind":"follow","task_ids":["load"]}',NULL,'2026-12-30 07:48:18.507592','2026-12-30 07:48:18.507592','2026-12-30 07:48:18.557535','2026-12-30 07:48:18.689191',0.131656,'2026-12-30 07:48:18.689735','recorder',9996,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.branch','_BranchPythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(3,'nothing_new',-1,0,'skipped','{"why":"branch","causes":[["route",-1,"success"]]}',0,NULL,NULL,NULL,NULL,'2026-12-30 07:48:18.689735','2026-12-30 07:48:18.689735',0.0,'2026-12-30 07:48:18.689735',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(3,'publish',-1,0,'upstream_failed','{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",1,"failed"]]}',0,NULL,NULL,NULL,NULL,'2026-12-30 07:48:19.118915','2026-12-30 07:48:19.118915',0.0,'2026-12-30 07:48:19.118915',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(3,'clean_up',-1,1,'failed','{"why":"raised","detail":"AirflowException: Bash command failed. The command returned a non-zero exit code 1."}',0,NULL,'Traceback (most recent call last):
  File "/srv/verdag-recording/venv/lib/python3.11/site-packages/airflow/providers/standard/operators/bash.py", line 225, in execute
    raise AirflowException(
airflow.sdk.exceptions.AirflowException: Bash command failed. The command returned a non-zero exit code 1.','2026-12-30 07:48:19.118915','2026-12-30 07:48:19.118915','2026-12-30 07:48:19.385175','2026-12-30 07:48:19.557700',0.172525,'2026-12-30 07:48:19.557788','recorder',10037,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.bash','_BashDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(4,'extract',-1,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:18.309730','2026-12-30 07:48:18.309730','2026-12-30 07:48:18.396645','2026-12-30 07:48:18.566672',0.170027,'2026-12-30 07:48:18.567004','recorder',9990,NULL,NULL,2,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(4,'route',-1,1,'success','{"why":"succeeded"}',0,'{"kind":"follow","task_ids":["load"]}',NULL,'2026-12-30 07:48:18.567004','2026-12-30 07:48:18.567004','2026-12-30 07:48:18.631472','2026-12-30 07:48:18.759938',0.128466,'2026-12-30 07:48:18.760050','recorder',10002,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.branch','_BranchPythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(4,'nothing_new',-1,0,'skipped','{"why":"branch","causes":[["route",-1,"success"]]}',0,NULL,NULL,NULL,NULL,'2026-12-30 07:48:18.760050','2026-12-30 07:48:18.760050',0.0,'2026-12-30 07:48:18.760050',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(4,'publish',-1,1,'success','{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}',0,NULL,NULL,'2026-12-30 07:48:23.704903','2026-12-30 07:48:23.704903','2026-12-30 07:48:23.740845','2026-12-30 07:48:23.778166',0.037321,'2026-12-30 07:48:23.778419','recorder',10061,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(4,'clean_up',-1,1,'success','{"why":"rule","rule":"all_done","causes":[["publish",-1,"upstream_failed"]]}',0,NULL,NULL,'2026-12-30 07:48:19.337054','2026-12-30 07:48:19.337054','2026-12-30 07:48:19.498110','2026-12-30 07:48:19.939650',0.44154,'2026-12-30 07:48:19.941390','recorder',10041,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.bash','_BashDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(5,'extract',-1,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:18.369359','2026-12-30 07:48:18.369359','2026-12-30 07:48:18.399487','2026-12-30 07:48:18.604915',0.205428,'2026-12-30 07:48:18.605497','recorder',9991,NULL,NULL,2,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(5,'route',-1,2,'success','{"why":"succeeded"}',1,'{"kind":"follow","task_ids":["load"]}',NULL,'2026-12-30 07:48:27.303966','2026-12-30 07:48:27.303966','2026-12-30 07:48:27.335250','2026-12-30 07:48:27.437767',0.102517,'2026-12-30 07:48:27.437900','recorder',10084,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.branch','_BranchPythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(5,'nothing_new',-1,0,'skipped','{"why":"branch","causes":[["route",-1,"success"]]}',0,NULL,NULL,NULL,NULL,'2026-12-30 07:48:27.437900','2026-12-30 07:48:27.437900',0.0,'2026-12-30 07:48:27.437900',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(5,'publish',-1,1,'success','{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}',0,NULL,NULL,'2026-12-30 07:48:27.595396','2026-12-30 07:48:27.595396','2026-12-30 07:48:27.615795','2026-12-30 07:48:27.672243',0.056448,'2026-12-30 07:48:27.672567','recorder',10358,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(5,'clean_up',-1,2,'success','{"why":"rule","rule":"all_done","causes":[["publish",-1,"success"]]}',1,NULL,NULL,'2026-12-30 07:48:27.672567','2026-12-30 07:48:27.672567','2026-12-30 07:48:27.680807','2026-12-30 07:48:27.719511',0.038704,'2026-12-30 07:48:27.720569','recorder',10359,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.bash','_BashDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(1,'load',0,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:18.631973','2026-12-30 07:48:18.631973','2026-12-30 07:48:18.729569','2026-12-30 07:48:18.905954',0.176385,'2026-12-30 07:48:18.906174','recorder',10007,'north',NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(1,'load',1,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:18.631973','2026-12-30 07:48:18.631973','2026-12-30 07:48:18.843549','2026-12-30 07:48:18.979525',0.135976,'2026-12-30 07:48:18.979742','recorder',10012,'south',NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(3,'load',0,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:18.689735','2026-12-30 07:48:18.689735','2026-12-30 07:48:18.843817','2026-12-30 07:48:19.005969',0.162152,'2026-12-30 07:48:19.006203','recorder',10013,'north',NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(3,'load',1,1,'failed','{"why":"raised","detail":"ValueError: The feed is corrupt."}',0,NULL,'Traceback (most recent call last):
  File "/srv/verdag-recording/site/home/code/ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1/orders.py", line 23, in load
    raise ValueError("The feed is corrupt.")
ValueError: The feed is corrupt.','2026-12-30 07:48:18.689735','2026-12-30 07:48:18.689735','2026-12-30 07:48:18.947538','2026-12-30 07:48:19.118694',0.171156,'2026-12-30 07:48:19.118915','recorder',10016,'south',NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(2,'load',0,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:18.760050','2026-12-30 07:48:18.760050','2026-12-30 07:48:18.981335','2026-12-30 07:48:19.101901',0.120566,'2026-12-30 07:48:19.102127','recorder',10020,'north',NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(2,'load',1,1,'failed','{"why":"raised","detail":"ValueError: The feed is corrupt."}',0,NULL,'Traceback (most recent call last):
  File "/srv/verdag-recording/site/home/code/ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1/orders.py", line 23, in load
    raise ValueError("The feed is corrupt.")
ValueError: The feed is corrupt.','2026-12-30 07:48:18.760050','2026-12-30 07:48:18.760050','2026-12-30 07:48:19.048756','2026-12-30 07:48:19.281759',0.233003,'2026-12-30 07:48:19.283083','recorder',10021,'south',NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(4,'load',0,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:18.760050','2026-12-30 07:48:18.760050','2026-12-30 07:48:19.088657','2026-12-30 07:48:19.306011',0.217354,'2026-12-30 07:48:19.306244','recorder',10022,'north',NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(4,'load',1,1,'success','{"why":"marked","detail":"it was failed until 2026-12-30 07:48:23 UTC","by":"recorder"}',0,NULL,NULL,'2026-12-30 07:48:18.760050','2026-12-30 07:48:18.760050','2026-12-30 07:48:19.121932','2026-12-30 07:48:19.336951',0.215019,'2026-12-30 07:48:23.550917','recorder',10025,'south',NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,'Loaded by hand');
INSERT INTO "task_instance" VALUES(5,'load',0,2,'success','{"why":"succeeded"}',1,NULL,NULL,'2026-12-30 07:48:27.437900','2026-12-30 07:48:27.437900','2026-12-30 07:48:27.466118','2026-12-30 07:48:27.583462',0.117344,'2026-12-30 07:48:27.583759','recorder',10227,'north',NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(5,'load',1,2,'success','{"why":"succeeded"}',1,NULL,NULL,'2026-12-30 07:48:27.437900','2026-12-30 07:48:27.437900','2026-12-30 07:48:27.470317','2026-12-30 07:48:27.595236',0.124919,'2026-12-30 07:48:27.595396','recorder',10354,'south',NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(6,'count',-1,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:20.162422','2026-12-30 07:48:20.162422','2026-12-30 07:48:20.266798','2026-12-30 07:48:20.305599',0.038801,'2026-12-30 07:48:20.306919','recorder',10059,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(7,'count',-1,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:27.769848','2026-12-30 07:48:27.769848','2026-12-30 07:48:27.858289','2026-12-30 07:48:27.895646',0.037357,'2026-12-30 07:48:27.896374','recorder',10362,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(8,'extract',-1,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:32.653294','2026-12-30 07:48:32.653294','2026-12-30 07:48:32.687221','2026-12-30 07:48:32.715477',0.028256,'2026-12-30 07:48:32.715842','recorder',10446,NULL,NULL,2,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(8,'route',-1,1,'success','{"why":"succeeded"}',0,'{"kind":"follow","task_ids":["load"]}',NULL,'2026-12-30 07:48:32.715842','2026-12-30 07:48:32.715842','2026-12-30 07:48:32.739254','2026-12-30 07:48:32.761420',0.022166,'2026-12-30 07:48:32.761752','recorder',10447,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.branch','_BranchPythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(8,'nothing_new',-1,0,'skipped','{"why":"branch","causes":[["route",-1,"success"]]}',0,NULL,NULL,NULL,NULL,'2026-12-30 07:48:32.761752','2026-12-30 07:48:32.761752',0.0,'2026-12-30 07:48:32.761752',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(8,'publish',-1,1,'success','{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}',0,NULL,NULL,'2026-12-30 07:48:32.867898','2026-12-30 07:48:32.867898','2026-12-30 07:48:32.869961','2026-12-30 07:48:32.890199',0.020238,'2026-12-30 07:48:32.890310','recorder',10452,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(8,'clean_up',-1,1,'success','{"why":"rule","rule":"all_done","causes":[["publish",-1,"success"]]}',0,NULL,NULL,'2026-12-30 07:48:32.890310','2026-12-30 07:48:32.890310','2026-12-30 07:48:32.893528','2026-12-30 07:48:32.927641',0.034113,'2026-12-30 07:48:32.927761','recorder',10454,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.bash','_BashDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(8,'load',0,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:32.761752','2026-12-30 07:48:32.761752','2026-12-30 07:48:32.773942','2026-12-30 07:48:32.830920',0.056978,'2026-12-30 07:48:32.831347','recorder',10448,'north',NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(8,'load',1,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:32.761752','2026-12-30 07:48:32.761752','2026-12-30 07:48:32.774676','2026-12-30 07:48:32.867774',0.093098,'2026-12-30 07:48:32.867898','recorder',10449,'south',NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(9,'route',-1,0,'none',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:34.653822',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(9,'small',-1,0,'none',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:34.653822',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(9,'large',-1,0,'none',NULL,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:34.653822',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(9,'done',-1,0,'none',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:34.653822',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(10,'work',-1,1,'success','{"why":"succeeded"}',1,NULL,NULL,'2026-12-30 07:48:35.926286','2026-12-30 07:48:35.926286','2026-12-30 07:48:36.049910','2026-12-30 07:48:36.133340',0.08343,'2026-12-30 07:48:36.133424','recorder',10491,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(11,'work',-1,1,'running','{"why":"no_parents"}',1,NULL,NULL,'2026-12-30 07:48:36.138098','2026-12-30 07:48:36.138098','2026-12-30 07:48:36.376040',NULL,NULL,'2026-12-30 07:48:36.405671','recorder',10501,NULL,'35f8276f28d5b8ff4c215f0dcb518bf8',NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(12,'work',-1,0,'none',NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:35.394687',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(210,'work',-1,1,'success','{"why":"succeeded"}',1,NULL,NULL,'2026-12-30 07:48:35.926286','2026-12-30 07:48:35.926286','2026-12-30 07:48:36.056829','2026-12-30 07:48:36.171485',0.114656,'2026-12-30 07:48:36.171808','recorder',10492,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(211,'running',0,1,'success','{"why":"succeeded"}',1,NULL,NULL,'2026-12-30 07:48:35.970269','2026-12-30 07:48:35.970269','2026-12-30 07:48:36.114440','2026-12-30 07:48:36.268793',0.154353,'2026-12-30 07:48:36.268929','recorder',10494,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'warehouse',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(211,'running',1,1,'running','{"why":"no_parents"}',1,NULL,NULL,'2026-12-30 07:48:35.970269','2026-12-30 07:48:35.970269','2026-12-30 07:48:36.125840',NULL,NULL,'2026-12-30 07:48:36.133424','recorder',10495,NULL,'8b7b49eaa95836c441e8d6cf240d8a1f',NULL,0,NULL,0,NULL,0,NULL,NULL,'warehouse',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(211,'deferred',-1,1,'deferred','{"why":"deferred","detail":"Released"}',0,NULL,NULL,'2026-12-30 07:48:35.970269','2026-12-30 07:48:35.970269','2026-12-30 07:48:36.268231',NULL,NULL,'2026-12-30 07:48:36.281008','recorder',10496,NULL,'152f29a8f84dfd419144a5e0b464d294',NULL,0,NULL,0,NULL,0,'{"classpath":"holding.Released","next_method":"resume","trigger_kwargs":{"word":"fired"},"next_kwargs":{"kept":{"rows":3}}}',NULL,'default_pool',1,'default','Defers','Defers',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(211,'retrying',-1,1,'up_for_retry','{"why":"raised","detail":"ConnectionError: The warehouse is busy."}',1,NULL,'Traceback (most recent call last):
  File "/srv/verdag-recording/site/home/code/ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1/unfinished.py", line 37, in retrying
    raise ConnectionError("The warehouse is busy.")
ConnectionError: The warehouse is busy.','2026-12-30 07:48:35.970269','2026-12-30 07:48:35.970269','2026-12-30 07:48:36.268518','2026-12-30 07:48:36.336867',0.068349,'2026-12-30 07:48:36.337006','recorder',10497,NULL,NULL,NULL,0,'2026-12-30 08:48:36.336867',0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(211,'rescheduled',-1,1,'up_for_reschedule','{"why":"rescheduled"}',0,NULL,NULL,'2026-12-30 07:48:35.970269','2026-12-30 07:48:35.970269','2026-12-30 07:48:36.358011',NULL,NULL,'2026-12-30 07:48:36.363878','recorder',10498,NULL,NULL,NULL,0,'2026-12-30 08:48:36.360460',1,'2026-12-30 07:48:36.358011',0,NULL,NULL,'default_pool',1,'default','@task.sensor','DecoratedSensorOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(211,'pooled',-1,1,'scheduled','{"why":"no_parents"}',1,NULL,NULL,'2026-12-30 07:48:35.970269',NULL,NULL,NULL,NULL,'2026-12-30 07:48:35.970269',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'closed',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(211,'chosen',-1,0,'none',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:35.966606',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(211,'choose',-1,1,'success','{"why":"succeeded"}',0,'{"kind":"follow","task_ids":["chosen"]}',NULL,'2026-12-30 07:48:35.970269','2026-12-30 07:48:35.970269','2026-12-30 07:48:36.099903','2026-12-30 07:48:36.268682',0.168779,'2026-12-30 07:48:36.268929','recorder',10493,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.branch','_BranchPythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(211,'passed_over',-1,0,'skipped','{"why":"branch","causes":[["choose",-1,"success"]]}',1,NULL,NULL,NULL,NULL,'2026-12-30 07:48:36.268929','2026-12-30 07:48:36.268929',0.0,'2026-12-30 07:48:36.268929',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(212,'running',0,0,'none',NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:35.983417',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'warehouse',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(212,'running',1,0,'none',NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:35.983417',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'warehouse',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(212,'deferred',-1,0,'none',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:35.983417',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','Defers','Defers',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(212,'retrying',-1,0,'none',NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:35.983417',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(212,'rescheduled',-1,0,'none',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:35.983417',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.sensor','DecoratedSensorOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(212,'pooled',-1,0,'none',NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:35.983417',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'closed',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(212,'chosen',-1,0,'none',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:35.983417',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(212,'choose',-1,0,'none',NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:35.983417',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.branch','_BranchPythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(212,'passed_over',-1,0,'none',NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-30 07:48:35.983417',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(213,'work',-1,1,'running','{"why":"no_parents"}',1,NULL,NULL,'2026-12-30 07:48:36.176400','2026-12-30 07:48:36.176400','2026-12-30 07:48:36.404289',NULL,NULL,'2026-12-30 07:48:36.405671','recorder',10505,NULL,'9705586ab9d11a93aab1a5162d29c277',NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(214,'choose',-1,1,'success','{"why":"succeeded"}',0,'{"kind":"follow","task_ids":["chosen"]}',NULL,'2026-12-30 07:48:42.046657','2026-12-30 07:48:42.046657','2026-12-30 07:48:42.147602','2026-12-30 07:48:42.183584',0.035982,'2026-12-30 07:48:42.183884','recorder',10666,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.branch','_BranchPythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(214,'chosen',-1,1,'running','{"why":"rule","rule":"all_success","causes":[["choose",-1,"success"]]}',1,NULL,NULL,'2026-12-30 07:48:42.183884','2026-12-30 07:48:42.183884','2026-12-30 07:48:42.211239',NULL,NULL,'2026-12-30 07:48:42.261548','recorder',10670,NULL,'3fd46f3e22bd47c59edd96fd4463b025',NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(214,'passed_over',-1,0,'skipped','{"why":"branch","causes":[["choose",-1,"success"]]}',1,NULL,NULL,NULL,NULL,'2026-12-30 07:48:42.183884','2026-12-30 07:48:42.183884',0.0,'2026-12-30 07:48:42.183884',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(215,'extract',-1,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:56.214127','2026-12-30 07:48:56.214127','2026-12-30 07:48:56.248161','2026-12-30 07:48:56.295461',0.0473,'2026-12-30 07:48:56.295760','recorder',12106,NULL,NULL,2,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(215,'route',-1,1,'success','{"why":"succeeded"}',0,'{"kind":"follow","task_ids":["load"]}',NULL,'2026-12-30 07:48:56.295760','2026-12-30 07:48:56.295760','2026-12-30 07:48:56.307302','2026-12-30 07:48:56.335730',0.028428,'2026-12-30 07:48:56.335806','recorder',12107,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.branch','_BranchPythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(215,'nothing_new',-1,0,'skipped','{"why":"branch","causes":[["route",-1,"success"]]}',0,NULL,NULL,NULL,NULL,'2026-12-30 07:48:56.335806','2026-12-30 07:48:56.335806',0.0,'2026-12-30 07:48:56.335806',NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(215,'publish',-1,1,'success','{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}',0,NULL,NULL,'2026-12-30 07:48:56.453160','2026-12-30 07:48:56.453160','2026-12-30 07:48:56.459339','2026-12-30 07:48:56.477888',0.018549,'2026-12-30 07:48:56.477962','recorder',12113,NULL,NULL,NULL,0,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(215,'clean_up',-1,1,'success','{"why":"rule","rule":"all_done","causes":[["publish",-1,"success"]]}',0,NULL,NULL,'2026-12-30 07:48:56.477962','2026-12-30 07:48:56.477962','2026-12-30 07:48:56.484791','2026-12-30 07:48:56.515694',0.030903,'2026-12-30 07:48:56.515779','recorder',12114,NULL,NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task.bash','_BashDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(215,'load',0,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:56.335806','2026-12-30 07:48:56.335806','2026-12-30 07:48:56.355786','2026-12-30 07:48:56.452751',0.096965,'2026-12-30 07:48:56.453160','recorder',12109,'north',NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
INSERT INTO "task_instance" VALUES(215,'load',1,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:56.335806','2026-12-30 07:48:56.335806','2026-12-30 07:48:56.356710','2026-12-30 07:48:56.440716',0.084006,'2026-12-30 07:48:56.441063','recorder',12112,'south',NULL,NULL,1,NULL,0,NULL,0,NULL,NULL,'default_pool',1,'default','@task','_PythonDecoratedOperator',NULL,NULL,NULL,NULL);
CREATE TABLE task_state (
	run_key INTEGER NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	updated_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_task_state PRIMARY KEY (run_key, task_id, map_index, "key"), 
	CONSTRAINT fk_task_state_run_key FOREIGN KEY(run_key) REFERENCES dag_run ("key") ON DELETE CASCADE
);
INSERT INTO "task_state" VALUES(211,'retrying',-1,'job','2026-12-30 07:48:36.296031',NULL,'"job-7"');
CREATE TABLE task_try (
	run_key INTEGER NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	try_number INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	reason TEXT, 
	max_tries INTEGER NOT NULL, 
	decision TEXT, 
	error TEXT, 
	scheduled_at DATETIME, 
	queued_at DATETIME, 
	start_date DATETIME, 
	end_date DATETIME, 
	duration FLOAT, 
	updated_at DATETIME NOT NULL, 
	hostname TEXT, 
	pid INTEGER, 
	rendered_map_index TEXT, 
	version_key INTEGER NOT NULL, 
	CONSTRAINT pk_task_try PRIMARY KEY (run_key, task_id, map_index, try_number), 
	CONSTRAINT fk_task_try_run_key FOREIGN KEY(run_key) REFERENCES dag_run ("key") ON DELETE CASCADE
);
INSERT INTO "task_try" VALUES(5,'clean_up',-1,1,'success','{"why":"rule","rule":"all_done","causes":[["publish",-1,"upstream_failed"]]}',0,NULL,NULL,'2026-12-30 07:48:19.432907','2026-12-30 07:48:19.432907','2026-12-30 07:48:19.619081','2026-12-30 07:48:20.026662',0.407581,'2026-12-30 07:48:27.225601','recorder',10046,NULL,1);
INSERT INTO "task_try" VALUES(5,'load',0,1,'success','{"why":"succeeded"}',0,NULL,NULL,'2026-12-30 07:48:18.827719','2026-12-30 07:48:18.827719','2026-12-30 07:48:19.212611','2026-12-30 07:48:19.427637',0.215026,'2026-12-30 07:48:27.225601','recorder',10029,'north',1);
INSERT INTO "task_try" VALUES(5,'load',1,1,'failed','{"why":"raised","detail":"ValueError: The feed is corrupt."}',0,NULL,'Traceback (most recent call last):
  File "/srv/verdag-recording/site/home/code/ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1/orders.py", line 23, in load
    raise ValueError("The feed is corrupt.")
ValueError: The feed is corrupt.','2026-12-30 07:48:18.827719','2026-12-30 07:48:18.827719','2026-12-30 07:48:19.232089','2026-12-30 07:48:19.432842',0.200753,'2026-12-30 07:48:27.225601','recorder',10030,'south',1);
INSERT INTO "task_try" VALUES(5,'route',-1,1,'success','{"why":"succeeded"}',0,'{"kind":"follow","task_ids":["load"]}',NULL,'2026-12-30 07:48:18.605497','2026-12-30 07:48:18.605497','2026-12-30 07:48:18.727861','2026-12-30 07:48:18.827442',0.099581,'2026-12-30 07:48:27.225601','recorder',10004,NULL,1);
CREATE TABLE variable (
	"key" TEXT NOT NULL, 
	encrypted_value TEXT, 
	description TEXT, 
	CONSTRAINT pk_variable PRIMARY KEY ("key")
);
INSERT INTO "variable" VALUES('region','gAAAAABrNLc5absQP0dzKRxH3LGRYMwlcKu_chmS9eiTjNQmKFGzScTpklmvL54QFyW2L6EVnifzl4w7fmvp4Tg_hLoDu--F_w==','Where orders come from');
INSERT INTO "variable" VALUES('api_token','gAAAAABrNLc7f07eUUCnW3gOOZdSvj4MrQvACpL8YQdpGj5jtm_nHYkWqR5XJE78ZUFpxIhKXfLfKmxfGgs-sFQwDjKmcq0eIw==',NULL);
CREATE TABLE verdag_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "verdag_version" VALUES('0001');
CREATE TABLE verdict (
	"key" INTEGER NOT NULL, 
	run_key INTEGER NOT NULL, 
	run_state TEXT NOT NULL, 
	decision TEXT NOT NULL, 
	reasons TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_verdict PRIMARY KEY ("key"), 
	CONSTRAINT fk_verdict_run_key FOREIGN KEY(run_key) REFERENCES dag_run ("key") ON DELETE CASCADE
);
INSERT INTO "verdict" VALUES(1,3,'failed','REPAIR','["`load[1]` failed: it raised ValueError: The feed is corrupt.","`clean_up` failed: it raised AirflowException: Bash command failed. The command returned a non-zero exit code 1.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","One of `load` and `nothing_new` must succeed, and none did.","The run''s state is `failed`, not `success`."]','2026-12-30 07:48:19.557788');
INSERT INTO "verdict" VALUES(2,4,'success','REPAIR','["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."]','2026-12-30 07:48:19.941390');
INSERT INTO "verdict" VALUES(3,2,'success','REPAIR','["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."]','2026-12-30 07:48:19.941390');
INSERT INTO "verdict" VALUES(4,1,'success','ACCEPT','[]','2026-12-30 07:48:20.026707');
INSERT INTO "verdict" VALUES(5,5,'success','REPAIR','["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."]','2026-12-30 07:48:20.026707');
INSERT INTO "verdict" VALUES(6,6,'success','ACCEPT','[]','2026-12-30 07:48:20.306919');
INSERT INTO "verdict" VALUES(7,4,'success','HOLD','["`load[1]` was marked `success` by recorder, and the contract does not have `allow_marked`."]','2026-12-30 07:48:23.778419');
INSERT INTO "verdict" VALUES(8,5,'success','ACCEPT','[]','2026-12-30 07:48:27.720569');
INSERT INTO "verdict" VALUES(9,7,'success','ACCEPT','[]','2026-12-30 07:48:27.896374');
INSERT INTO "verdict" VALUES(10,8,'success','ACCEPT','[]','2026-12-30 07:48:32.927761');
INSERT INTO "verdict" VALUES(11,10,'success','ACCEPT','[]','2026-12-30 07:48:36.133424');
INSERT INTO "verdict" VALUES(12,210,'success','ACCEPT','[]','2026-12-30 07:48:36.171808');
INSERT INTO "verdict" VALUES(13,215,'success','ACCEPT','[]','2026-12-30 07:48:56.515779');
CREATE TABLE xcom (
	run_key INTEGER NOT NULL, 
	task_id TEXT NOT NULL, 
	map_index INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	is_dag_result BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_xcom PRIMARY KEY (run_key, task_id, map_index, "key"), 
	CONSTRAINT fk_xcom_run_key FOREIGN KEY(run_key) REFERENCES dag_run ("key") ON DELETE CASCADE
);
INSERT INTO "xcom" VALUES(1,'extract',-1,'source',0,'2026-12-30 07:48:18.367694','{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO "xcom" VALUES(3,'extract',-1,'source',0,'2026-12-30 07:48:18.410290','{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO "xcom" VALUES(1,'extract',-1,'return_value',0,'2026-12-30 07:48:18.411246','["north","south"]');
INSERT INTO "xcom" VALUES(2,'extract',-1,'source',0,'2026-12-30 07:48:18.411647','{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO "xcom" VALUES(3,'extract',-1,'return_value',0,'2026-12-30 07:48:18.435899','["north","south"]');
INSERT INTO "xcom" VALUES(2,'extract',-1,'return_value',0,'2026-12-30 07:48:18.476180','["north","south"]');
INSERT INTO "xcom" VALUES(4,'extract',-1,'source',0,'2026-12-30 07:48:18.495283','{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO "xcom" VALUES(5,'extract',-1,'source',0,'2026-12-30 07:48:18.539595','{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO "xcom" VALUES(4,'extract',-1,'return_value',0,'2026-12-30 07:48:18.543225','["north","south"]');
INSERT INTO "xcom" VALUES(1,'route',-1,'skipmixin_key',0,'2026-12-30 07:48:18.565873','{"followed":["load"]}');
INSERT INTO "xcom" VALUES(5,'extract',-1,'return_value',0,'2026-12-30 07:48:18.566302','["north","south"]');
INSERT INTO "xcom" VALUES(3,'route',-1,'skipmixin_key',0,'2026-12-30 07:48:18.604167','{"followed":["load"]}');
INSERT INTO "xcom" VALUES(1,'route',-1,'return_value',0,'2026-12-30 07:48:18.607102','"load"');
INSERT INTO "xcom" VALUES(3,'route',-1,'return_value',0,'2026-12-30 07:48:18.624815','"load"');
INSERT INTO "xcom" VALUES(4,'route',-1,'skipmixin_key',0,'2026-12-30 07:48:18.713392','{"followed":["load"]}');
INSERT INTO "xcom" VALUES(2,'route',-1,'skipmixin_key',0,'2026-12-30 07:48:18.728311','{"followed":["load"]}');
INSERT INTO "xcom" VALUES(4,'route',-1,'return_value',0,'2026-12-30 07:48:18.729085','"load"');
INSERT INTO "xcom" VALUES(2,'route',-1,'return_value',0,'2026-12-30 07:48:18.748697','"load"');
INSERT INTO "xcom" VALUES(1,'load',0,'return_value',0,'2026-12-30 07:48:18.889979','5');
INSERT INTO "xcom" VALUES(1,'load',1,'return_value',0,'2026-12-30 07:48:18.946580','5');
INSERT INTO "xcom" VALUES(3,'load',0,'return_value',0,'2026-12-30 07:48:18.957068','5');
INSERT INTO "xcom" VALUES(2,'load',0,'return_value',0,'2026-12-30 07:48:19.087389','5');
INSERT INTO "xcom" VALUES(4,'load',0,'return_value',0,'2026-12-30 07:48:19.281841','5');
INSERT INTO "xcom" VALUES(4,'clean_up',-1,'return_value',0,'2026-12-30 07:48:19.617271','""');
INSERT INTO "xcom" VALUES(2,'clean_up',-1,'return_value',0,'2026-12-30 07:48:19.618602','""');
INSERT INTO "xcom" VALUES(1,'clean_up',-1,'return_value',0,'2026-12-30 07:48:19.997852','""');
INSERT INTO "xcom" VALUES(6,'count',-1,'return_value',0,'2026-12-30 07:48:20.292256','[["orders",1]]');
INSERT INTO "xcom" VALUES(5,'route',-1,'skipmixin_key',0,'2026-12-30 07:48:27.423633','{"followed":["load"]}');
INSERT INTO "xcom" VALUES(5,'route',-1,'return_value',0,'2026-12-30 07:48:27.431730','"load"');
INSERT INTO "xcom" VALUES(5,'load',0,'return_value',0,'2026-12-30 07:48:27.568003','5');
INSERT INTO "xcom" VALUES(5,'load',1,'return_value',0,'2026-12-30 07:48:27.569161','5');
INSERT INTO "xcom" VALUES(5,'clean_up',-1,'return_value',0,'2026-12-30 07:48:27.706727','""');
INSERT INTO "xcom" VALUES(7,'count',-1,'return_value',0,'2026-12-30 07:48:27.872564','[["orders",1]]');
INSERT INTO "xcom" VALUES(8,'extract',-1,'source',0,'2026-12-30 07:48:32.707120','{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO "xcom" VALUES(8,'extract',-1,'return_value',0,'2026-12-30 07:48:32.711772','["north","south"]');
INSERT INTO "xcom" VALUES(8,'route',-1,'skipmixin_key',0,'2026-12-30 07:48:32.755583','{"followed":["load"]}');
INSERT INTO "xcom" VALUES(8,'route',-1,'return_value',0,'2026-12-30 07:48:32.759337','"load"');
INSERT INTO "xcom" VALUES(8,'load',0,'return_value',0,'2026-12-30 07:48:32.819314','5');
INSERT INTO "xcom" VALUES(8,'load',1,'return_value',0,'2026-12-30 07:48:32.865773','5');
INSERT INTO "xcom" VALUES(8,'clean_up',-1,'return_value',0,'2026-12-30 07:48:32.925128','""');
INSERT INTO "xcom" VALUES(10,'work',-1,'return_value',0,'2026-12-30 07:48:36.131922','1');
INSERT INTO "xcom" VALUES(211,'choose',-1,'skipmixin_key',0,'2026-12-30 07:48:36.156043','{"followed":["chosen"]}');
INSERT INTO "xcom" VALUES(210,'work',-1,'return_value',0,'2026-12-30 07:48:36.160507','1');
INSERT INTO "xcom" VALUES(211,'choose',-1,'return_value',0,'2026-12-30 07:48:36.247668','"chosen"');
INSERT INTO "xcom" VALUES(211,'running',0,'return_value',0,'2026-12-30 07:48:36.256008','1');
INSERT INTO "xcom" VALUES(214,'choose',-1,'skipmixin_key',0,'2026-12-30 07:48:42.168304','{"followed":["chosen"]}');
INSERT INTO "xcom" VALUES(214,'choose',-1,'return_value',0,'2026-12-30 07:48:42.175543','"chosen"');
INSERT INTO "xcom" VALUES(215,'extract',-1,'source',0,'2026-12-30 07:48:56.286297','{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO "xcom" VALUES(215,'extract',-1,'return_value',0,'2026-12-30 07:48:56.292008','["north","south"]');
INSERT INTO "xcom" VALUES(215,'route',-1,'skipmixin_key',0,'2026-12-30 07:48:56.326956','{"followed":["load"]}');
INSERT INTO "xcom" VALUES(215,'route',-1,'return_value',0,'2026-12-30 07:48:56.333658','"load"');
INSERT INTO "xcom" VALUES(215,'load',1,'return_value',0,'2026-12-30 07:48:56.429658','5');
INSERT INTO "xcom" VALUES(215,'load',0,'return_value',0,'2026-12-30 07:48:56.439558','5');
INSERT INTO "xcom" VALUES(215,'clean_up',-1,'return_value',0,'2026-12-30 07:48:56.513722','""');
CREATE INDEX ix_event_log_dag_id_created_at ON event_log (dag_id, created_at);
CREATE INDEX ix_dag_version_dag_id_fingerprint ON dag_version (dag_id, fingerprint);
CREATE INDEX ix_dag_file_compiled_from ON dag_file (compiled_from);
CREATE INDEX ix_asset_uri ON asset (uri);
CREATE INDEX ix_asset_name ON asset (name);
CREATE INDEX ix_notice_due_at ON notice (due_at);
CREATE INDEX ix_dag_is_paused_is_stale_next_run_after ON dag (is_paused, is_stale, next_run_after);
CREATE INDEX ix_dag_file ON dag (file);
CREATE INDEX ix_dag_run_state_dag_id_run_after ON dag_run (state, dag_id, run_after);
CREATE INDEX ix_dag_run_version_key ON dag_run (version_key);
CREATE INDEX ix_dag_run_backfill_id ON dag_run (backfill_id);
CREATE UNIQUE INDEX uq_dag_run_logical_date ON dag_run (dag_id, logical_date) WHERE standalone = false;
CREATE INDEX ix_dag_run_false_green ON dag_run (end_date) WHERE state = 'success' AND decision != 'ACCEPT';
CREATE INDEX ix_dag_run_dag_id_run_after ON dag_run (dag_id, run_after);
CREATE INDEX ix_alias_asset_asset_key ON alias_asset (asset_key);
CREATE INDEX ix_asset_event_asset_key_created_at ON asset_event (asset_key, created_at);
CREATE INDEX ix_asset_event_source_dag_id_source_run_id ON asset_event (source_dag_id, source_run_id);
CREATE INDEX ix_busy_agent_run_key_task_id_map_index ON busy_agent (run_key, task_id, map_index);
CREATE INDEX ix_log_piece_run_key ON log_piece (run_key);
CREATE INDEX ix_verdict_run_key ON verdict (run_key);
CREATE UNIQUE INDEX uq_task_instance_token ON task_instance (token) WHERE token IS NOT NULL;
CREATE INDEX ix_inbox_run_key ON inbox (run_key);
CREATE INDEX ix_backfill_dag_id ON backfill (dag_id);
CREATE INDEX ix_backfill_completed_at ON backfill (completed_at);
CREATE INDEX ix_asset_reference_dag_id ON asset_reference (dag_id);
CREATE INDEX ix_asset_reference_name ON asset_reference (name);
CREATE INDEX ix_asset_reference_uri ON asset_reference (uri);
CREATE INDEX ix_alias_event_event_key ON alias_event (event_key);
CREATE INDEX ix_queued_event_event_key ON queued_event (event_key);
CREATE INDEX ix_queued_event_weighed_dag_id ON queued_event (weighed, dag_id);
CREATE INDEX ix_consumed_event_event_key ON consumed_event (event_key);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('dag_version',14);
INSERT INTO "sqlite_sequence" VALUES('dag_run',215);
INSERT INTO "sqlite_sequence" VALUES('notice',5);
INSERT INTO "sqlite_sequence" VALUES('asset_event',6);
INSERT INTO "sqlite_sequence" VALUES('backfill',1);
COMMIT;
